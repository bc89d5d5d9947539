//go:build npm

package browser

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// TestVisitor opens staff-only and missing links on two host names, where cookies and content policies decide.
func TestVisitor(t *testing.T) {
	t.Parallel()
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "The wiki")
	}))
	defer wiki.Close()
	app := harness.Start(t, "--base-url=http://links.test")
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "go", domain.Patch{DefaultSharing: new(sharing.TeamEdit)}))
	staff := link.Switches{SignInRequired: true, ForwardPath: true, ForwardQuery: true}
	for _, draft := range []link.Draft{
		{URL: wiki.URL + "/pages", Alias: "wiki", Title: "The team's handbook", Switches: staff},
		{URL: wiki.URL + "/pay", Alias: "wiki-pay", Password: "right", Switches: staff},
	} {
		draft.Domain = "go"
		app.Create(app.Admin, draft)
	}
	key := app.NewKey("member", account.Member)
	sample := expect.Value(json.Marshal(map[string]string{"url": app.URL, "memberKey": key}))
	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", "visitor.js")
	node.Env = append(os.Environ(), "BROWSER_PATH="+expect.Value(exec.LookPath("chromium")),
		"SAMPLE="+string(sample), "WIKI="+wiki.URL)
	node.Stdout, node.Stderr = t.Output(), t.Output()
	expect.NoError(t, node.Run())
}
