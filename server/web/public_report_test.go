package web_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/reportlink"
	"linkfold/internal/sharing"
	"linkfold/internal/stats"
	"linkfold/test/coretest"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// shareReport presses Share report on the page, sends the form, and returns the path of the new report link.
func (p page) shareReport(formAddress string, fields ...string) string {
	p.t.Helper()
	made := p.click("href", formAddress).want(http.StatusOK, "Share a report").submit(formAddress, fields...).
		want(http.StatusOK, "It will not be shown again")
	return reportlink.Path + path.Base(textOf(made.first("class", "value")))
}

func TestAReportLinkFromTheDashboard(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--base-url=http://go.example.com")
	member := signedIn(t, app, twoWeeks(t, app))
	member.setZone("Asia/Kolkata")
	const form = "/-/report-links/new?tag=Spring+sale"
	own := member.get("/-/statistics?period=7d&tag=Spring+sale")
	member.get(form).submit(form, "expiresAt", "2020-01-01T00:00").wantMistake("expiresAt", "already passed")
	address := own.shareReport(form, "name", "For <Acme>", "expiresAt", "2030-03-25T00:00")

	stranger := newBrowser(t, app)
	shown := stranger.get(address).click("href", address+"?period=7d").
		want(http.StatusOK, "For <Acme>", "All links of member tagged “Spring sale”", "Times are in Asia/Kolkata")
	expect.Equal(t, "the figures", shown.figures(), own.figures())
	expect.Equal(t, "the chart", shown.series(), own.series())
	expect.Equal(t, "the top links", shown.topLinks(), own.topLinks())
	for _, label := range []string{"Summary", "Clicks by day", "Top links", "Referrers", "Countries"} {
		expect.Equal(t, label, shown.download(label), own.download(label))
	}
	for name, want := range map[string]string{
		"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex, nofollow, noarchive",
		"Cache-Control": "no-store", "Set-Cookie": "",
	} {
		expect.Equal(t, name, shown.Header.Get(name), want)
	}
	for n := range shown.root.Descendants() {
		target, isLink := attribute(n, "href")
		if isLink && n.Data == "a" && !strings.HasPrefix(target, address) {
			t.Errorf("the page leads to %s", target)
		}
	}

	// Neither parameters nor an admin's session widen it.
	admin := signedIn(t, app, app.AdminKey)
	wider := fmt.Sprint("?period=7d&tag=&domain=s.example.org&owner=", app.Admin.User.ID)
	expect.Equal(t, "with parameters", admin.get(address+wider).topLinks(), own.topLinks())
	admin.get(address+"/csv/top-links"+wider).want(http.StatusOK, "/early").wantNo("late")
	stranger.get(address+"?from=soon").want(http.StatusUnprocessableEntity, "Choose a first day", "/early")

	token, stored := path.Base(address), expect.Value(app.Reports.List(t.Context(), app.Admin))[0]
	list := admin.get("/-/report-links").want(http.StatusOK, "For <Acme>", "by member", "Until 24 Mar 2030, 18:30")
	list.wantNo(token)
	app.Clock.Advance(5 * 24 * time.Hour)
	stranger.get(address).want(http.StatusNotFound, "has expired or was withdrawn").wantNo("Acme")
	member.get("/-/report-links").want(http.StatusOK, "Expired")
	app.Clock.Advance(-5 * 24 * time.Hour)
	list.submit("/-/report-links/"+stored.ID+"/revoke").follow().want(http.StatusOK, "No report links yet")
	stranger.get(address+"/csv/series").want(http.StatusNotFound, "was withdrawn")
	if strings.Contains(app.Logs.String(), token) {
		t.Error("the token is in the log")
	}
}

func TestAReportLinkKeepsALinksSecrets(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	colleague, admin := signedIn(t, app, twoWeeks(t, app)), signedIn(t, app, app.AdminKey)
	l := app.Create(app.Admin, link.Draft{
		URL: coretest.Secret, Title: "A secret plan", Sharing: new(sharing.TeamView),
		Rules: []link.Rule{{System: "Linux", URL: coretest.Secret + "linux"}},
	})
	app.Visit(l.Code)
	app.FlushClicks()
	form := "/-/report-links/new?link=" + l.ID()
	colleague.get("/-/links/" + l.ID()).want(http.StatusOK).wantNo("Share report")
	colleague.post(form).want(http.StatusForbidden, "not publish it")
	ofLink := admin.get("/-/links/" + l.ID()).shareReport(form)
	ofAll := admin.get("/-/statistics").shareReport("/-/report-links/new")

	stranger := newBrowser(t, app)
	stranger.get(ofLink).want(http.StatusOK, "A secret plan", "secret.example/linux").wantNo("Top links")
	var staffOnly link.Draft
	staffOnly.SignInRequired = true
	expect.NoError(t, expect.ErrorOf(app.Links.Update(t.Context(), app.Admin, l.Key, link.PatchOf(staffOnly))))
	for _, address := range []string{ofLink, ofAll} {
		stranger.get(address).want(http.StatusOK, l.Code, "Destination not shown").wantNo("secret")
		for _, table := range stats.Tables() {
			stranger.get(address + "/csv/" + table.Name()).want(http.StatusOK).wantNo("secret")
		}
	}
}

func TestAVisitorOfReportsIsLimited(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	stranger := newBrowser(t, app)
	for range 5 * reportlink.OpensPerMinute {
		if answer := stranger.get(reportlink.Path + "wrong"); answer.Status != http.StatusNotFound {
			answer.want(http.StatusTooManyRequests, "Try again in a minute")
			return
		}
	}
	t.Error("no request was refused")
}
