package grammar_test

import (
	"strings"
	"testing"
)

func TestAdviceSuggestsNoAliasForAWishAndRepeatsNoPassword(t *testing.T) {
	for text, want := range map[string]string{
		"secret":                     "`password WORD`",
		"expires 7d secret":          "`password WORD`",
		"password":                   "needs the password itself",
		"password protected":         "needs the password itself",
		"password expires 7d":        "needs the password itself",
		"password open sesame":       "in quotes",
		`password "sesame`:           "in quotes",
		"password *sesame*":          "in quotes",
		"password sesame:rocket:":    "without one",
		"pasword sesame":             "Did you mean `password`?",
		"passcode sesame":            "`password WORD`",
		"title Plan password sesame": "Put the title in quotes",
		"once":                       "`max 1`",
		"colour red":                 "`/go help`",
		"for":                        "`for 7 days`",
		"for 2d expires 3d":          "Keep the one you mean",
		"https://example.com/b qr":   "one QR code",
		"expires 3/4":                "`2031-03-04` for 4 March, or `2031-04-03` for 3 April",
		"expires 9.30":               "`9:30`",
		"expires 13/13":              "The calendar has no",
	} {
		_, err := parser(t, "UTC").Parse(page + " " + text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want a mistake with %q", text, err, want)
		} else if strings.Contains(err.Error(), "`as ") || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: the advice is %v", text, err)
		}
	}
}
