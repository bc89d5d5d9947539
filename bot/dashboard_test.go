package bot_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

// openButton returns what the dashboard gives a session at the address of a button.
func (w workspace) openButton(t *testing.T, session string, post fakeslack.Post, label string) string {
	t.Helper()
	for _, button := range post.Buttons() {
		if button.Text.Object.Text.String == label {
			got := w.Do(http.MethodGet, strings.TrimPrefix(button.URL, w.URL), "", "Cookie", session)
			expect.Equal(t, button.URL, got.Status, http.StatusOK)
			return got.Body
		}
	}
	t.Fatalf("there is no button %q in %s", label, post)
	return ""
}

func TestAReportLeadsToTheSameOneInTheDashboard(t *testing.T) {
	w := start(t)
	w.at("14 Mar 12:00")
	w.member.Say(page + ` as sale tag "a&amp;b"`)
	w.member.Say(page + " as untagged")
	w.click("sale", 3)
	w.click("untagged", 1)
	w.at("20 Mar 12:00")
	w.click("sale", 5)

	address, _, _ := strings.Cut(strings.TrimPrefix(w.member.Say("login").Shown(), "*<"), "|")
	signedIn := w.Do(http.MethodPost, "/-/login", expect.Value(url.Parse(address)).RawQuery,
		"Content-Type", "application/x-www-form-urlencoded", "Origin", w.URL)
	var cookies []string
	for _, cookie := range signedIn.Header.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(cookie, ";")
		cookies = append(cookies, pair)
	}
	session := strings.Join(cookies, "; ")

	for command, row := range map[string]string{`top tag "a&amp;b" last week`: ",3,0", "stats sale last week": ",3"} {
		report := shows(t, w.member.Say(command), "*3 clicks*")
		w.openButton(t, session, report, "Open in the dashboard")
		csv := w.openButton(t, session, report, "Download CSV")
		if !strings.Contains(csv, row) || strings.Contains(csv, "untagged") || strings.Contains(csv, ",5") {
			t.Errorf("%s leads to:\n%s", command, csv)
		}
	}
}
