package sso_test

import (
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"linkfold/internal/sso"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestOnlyAVerifiedAddressFindsTheUserWhoWaitsForIt(t *testing.T) {
	f := start(t, sso.Config{Groups: []string{"staff"}})
	app := harness.Start(t, "--oidc-issuer="+f.provider.Issuer(), "--oidc-client-id="+f.provider.ClientID,
		"--oidc-groups=staff")
	waiting := expect.Value(app.Accounts.EnsureUserByAddress(t.Context(), app.Admin, "member@example.com"))
	viewer := func(subject string, isVerified bool) string {
		var data struct{ Viewer struct{ Name string } }
		token := f.token(jwt.MapClaims{"sub": subject, "groups": []string{"staff"}, "email_verified": isVerified})
		expect.Equal(t, "errors", len(app.GraphQL(token, "{ viewer { name } }", nil, &data)), 0)
		return data.Viewer.Name
	}
	expect.Equal(t, "not verified", viewer("1", false), "member@example.com (sso)")
	expect.Equal(t, "verified", viewer("2", true), waiting.Name)
}
