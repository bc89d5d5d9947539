package transfer_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/transfer"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// golinkRow writes a line as golink's export does.
func golinkRow(short, long, owner string) string {
	const at = "2022-06-17T18:05:43.562948451-07:00"
	row := struct{ Short, Long, Created, LastEdit, Owner string }{short, long, at, at, owner}
	return string(expect.Value(json.Marshal(row))) + "\n"
}

// follow returns where a visitor to an address of this installation ends up, or "" if a link refuses them.
func follow(t *testing.T, app *coretest.Core, address string) string {
	t.Helper()
	for range 20 {
		u := expect.Value(url.Parse(address))
		if home, _ := app.Domains.Arrival(address, ""); home == nil || len(u.Path) <= 1 {
			return address
		}
		target := expect.Value(app.Links.Resolve(t.Context(), u.Host, u.Path[1:]))
		visitor := &link.Visitor{Host: u.Host, Path: u.EscapedPath(), Query: u.RawQuery}
		address = expect.Value(app.Links.Visit(t.Context(), target, visitor, app.Clock.Now())).Location
	}
	t.Fatalf("%s goes round in circles", address)
	return ""
}

func TestGolinkDestinations(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	const site = "https://example.com"
	cases := []struct{ long, stored, more, want string }{
		{"/wiki", "/wiki", "/a/b?x=1", "/wiki/a/b?x=1"},
		{"/doc?usp=sharing#heading=h.1", "/doc?usp=sharing#heading=h.1", "/a", "/doc/a?usp=sharing#heading=h.1"},
		{"/#/app", "/#/app{/*}", "/a", "/#/app/a"},
		{"/?dir=/docs/", "/?dir=/docs/{*}", "/a", "/?dir=/docs/a"},
		{"/search?hl=en&q=", "/search?hl=en&q={*}", "/a&b", "/search?hl=en&q=a%26b"},
		{"/file?id=YQ==", "/file?id=YQ==", "/a", "/file/a?id=YQ=="},
		{"/{1}?a={*}&b=%s&c={x}", "/%7B1%7D?a=%7B*%7D&b=%25s&c={x}", "/a", "/%7B1%7D/a?a=%7B*%7D&b=%25s&c={x}"},
		{"/{{.Path}}/edit", "/{*}/edit", "/a/b", "/a/b/edit"},
		{"/ {{- $.Path -}} ?n={1}{{/* a comment */}}", "/{*}?n=%7B1%7D", "/a", "/a?n=%7B1%7D"},
		{"/?q={{QueryEscape .Path}}", "/?q={*}", "/a&b/c", "/?q=a%26b%2Fc"},
		{"/?q={{ .Path | urlquery }}", "/?q={*}", "/c++", "/?q=c%2B%2B"},
		{"/{{PathEscape .Path}}", "/{*:segment}", "/a/b+c", "/a%2Fb+c"},
		{"/{{ .Path|PathEscape }}", "/{*:segment}", "", "/"},
		{"/#search/{{ (QueryEscape (.Path)) }}", "/#search/{*:segment}", "/a/b", "/#search/a%2Fb"},
		{"{{with .Path}}/{{.}}{{end}}", "", "/a", "/a"},
		{"/a{{if .Path}}/{{.Path}}{{end}}?tab=1", "/a?tab=1", "/b", "/a/b?tab=1"},
		{"/a{{with .Path}}/{{.}}{{end}}/edit", "/a{/*}/edit", "", "/a/edit"},
		{"/{{with .Path}}{{PathEscape .}}{{end}}", "/{*:segment}", "/a/b", "/a%2Fb"},
	}
	var file strings.Builder
	for i, c := range cases {
		file.WriteString(golinkRow(fmt.Sprint("Link-", i), site+c.long, ""))
	}
	report := importText(t, app, file.String())
	wantCounts(t, report, len(cases), 0, 0)
	expect.Equal(t, "something to consent to", report.NeedsConsent(), false)
	for i, c := range cases {
		expect.Equal(t, c.long, find(t, app, fmt.Sprint("Link-", i), "").URL, site+c.stored)
		expect.Equal(t, c.long, follow(t, app, fmt.Sprint(coretest.BaseURL, "/link", i, c.more)), site+c.want)
	}
	report = importText(t, app, file.String())
	wantCounts(t, report, 0, len(cases), 0)
	expect.Equal(t, "problems the second time", len(report.Problems), 0)
}

func TestGolinkTemplatesWithLogicAreReported(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	for long, cause := range map[string]string{
		"/{{if .Path}}search?q={{QueryEscape .Path}}{{end}}": "with logic",
		"/{{with .Path}}{{.}}{{else}}home{{end}}":            "with logic",
		"/{{with .Path}}{{.Path}}{{end}}":                    "with logic",
		"/{{.User}}":                                         `"{{.User}}"`,
		`/{{.Now.Format "2006"}}`:                            "with logic",
		"/{{.Path | ToLower}}":                               "with logic",
		"/{{PathEscape (QueryEscape .Path)}}":                "with logic",
		"/{{$x := .Path}}":                                   "with logic",
		"/{{.}}":                                             "with logic",
		"/{{.Path":                                           "cannot be read",
		"/{{" + strings.Repeat("(", 30_000) + ".Path}}":      "cannot be read",
		".{{.Path}}/":                                        "placeholder",
	} {
		report := importText(t, app, golinkRow("name", "https://example.com"+long, ""))
		wantCounts(t, report, 0, 0, 1)
		wantSaid(t, report, cause)
	}
}

func TestGolinkLinksToLinks(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "go", domain.Patch{}))
	file := golinkRow("a", "/b", "") + golinkRow("b", "go/TeamWiki/b", "") +
		golinkRow("c", "http://go/team-wiki/{{.Path}}/edit", "") + golinkRow("d", "https://go.tail1.ts.net/a?d=1", "") +
		golinkRow("go", "http://go", "") + golinkRow("team-wiki", "https://example.com/wiki", "") +
		golinkRow("ping", "/pong/x", "") + golinkRow("pong", "/ping/y", "") + golinkRow("dev", "https://go.dev/a", "") +
		golinkRow("bare", "teamwiki", "") + golinkRow("edit", "teamwiki{{with .Path}}/{{.}}{{end}}/edit", "")
	for _, dryRun := range []bool{true, false} {
		wantCounts(t, importAs(t, app, app.Admin, file, transfer.ImportOptions{Domain: "go", DryRun: dryRun}), 11, 0, 0)
	}
	edit := link.PatchOf(link.Draft{URL: "https://example.com/moved"})
	expect.Value(app.Links.Update(t.Context(), app.Admin, find(t, app, "team-wiki", "go").Key, edit))

	// The other installation has no domain "go", so the links must find each other on its default one.
	other := coretest.StartWith(t, coretest.Options{BaseURL: "https://other.example"})
	exported := export(t, app, app.Admin, transfer.CSV)
	wantCounts(t, importText(t, other, exported), 11, 0, 0)
	wantCounts(t, importText(t, app, exported), 0, 11, 0)
	for base, core := range map[string]*coretest.Core{"http://go": app, "https://other.example": other} {
		for path, want := range map[string]string{
			"/a": "https://example.com/moved/b", "/a/x?y=1": "https://example.com/moved/b/x?y=1",
			"/c/x": "https://example.com/moved/x/edit", "/d": "https://example.com/moved/b?d=1",
			"/go/teamwiki": "https://example.com/moved", "/dev": "https://go.dev/a", "/ping": "",
			"/bare/x": "https://example.com/moved/x", "/edit/x": "https://example.com/moved/x/edit",
		} {
			expect.Equal(t, base+path, follow(t, core, base+path), want)
		}
	}
}

func TestGolinkOwnersAndSharing(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	signIn := func(provider account.Provider, subject, name string) {
		identity := account.Identity{Provider: provider, Subject: subject}
		expect.Value(app.Accounts.Identify(t.Context(), identity, name, account.DoorDashboard))
	}
	signIn(account.SSO, "issuer#1", "known@example.com")
	signIn(account.Slack, "T1:U1", "new@example.com")
	file := golinkRow("known", example, "Known@example.com") + golinkRow("new", example, "new@example.com") +
		golinkRow("device", example, "tagged-devices") + golinkRow("nobody", example, "")
	users := func() int { return len(expect.Value(app.Accounts.Users(t.Context(), app.Admin))) }
	importAs(t, app, app.Admin, file, transfer.ImportOptions{Owners: app.Accounts, DryRun: true})
	expect.Equal(t, "users after a dry run", users(), 3)
	wantCounts(t, importAs(t, app, app.Admin, file, transfer.ImportOptions{Owners: app.Accounts}), 4, 0, 0)
	for code, want := range map[string]string{
		"known": "known@example.com (sso) TEAM_VIEW", "new": "new@example.com TEAM_VIEW",
		"device": "admin TEAM_EDIT", "nobody": "admin TEAM_EDIT",
	} {
		l := find(t, app, code, "")
		expect.Equal(t, code, fmt.Sprint(l.Owner.Name, " ", l.Sharing), want)
	}

	member := app.NewActor("member", account.Member)
	file = golinkRow("theirs", example, "other@example.com")
	wantSaid(t, importAs(t, app, member, file, transfer.ImportOptions{Owners: app.Accounts}), "become yours")
	expect.Equal(t, "the owner", find(t, app, "theirs", "").Owner.ID, member.User.ID)
}

func TestGolinkLinksThatAreHereWithoutTheirOptions(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	var file strings.Builder
	longs := map[string]string{"on-call": example, "braces": example + "{1}", "onward": "http://go/on-call"}
	for code, long := range longs {
		draft := link.Draft{URL: long, Switches: link.Switches{ForwardQuery: true}, Sharing: new(sharing.Private)}
		app.Import(app.Admin, link.Record{Draft: draft, Code: code, AnyCase: true})
		file.WriteString(golinkRow(code, long, "owner@example.com"))
	}
	for _, dryRun := range []bool{true, false} {
		report := importAs(t, app, app.Admin, file.String(), transfer.ImportOptions{Owners: app.Accounts, DryRun: dryRun})
		wantCounts(t, report, 0, 3, 0)
		wantSaid(t, report, "sharing, path forwarding and matching without hyphens", coretest.BaseURL+"/on-call")
		if !dryRun {
			wantSaid(t, report, "owner, sharing")
		}
	}
}

func TestNamesThatDifferInTheirHyphensAloneAreOneName(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	file := golinkRow("on-call", example, "") + golinkRow("oncall", example+"other", "")
	for _, dryRun := range []bool{true, false} {
		wantCounts(t, importAs(t, app, app.Admin, file, transfer.ImportOptions{DryRun: dryRun}), 1, 0, 1)
	}
}
