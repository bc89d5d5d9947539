package transfer_test

import (
	"fmt"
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

const example = coretest.Example

func TestSharingCellsAndTheDomainsDefault(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	expect.Value(app.Domains.Update(t.Context(), app.Admin, "", domain.Patch{DefaultSharing: new(sharing.TeamEdit)}))
	for level, cells := range map[sharing.Level][]string{
		sharing.Private:  {"PRIVATE", "no", "Only me", "none", "-", "0"},
		sharing.TeamView: {"team", "TEAM_VIEW", "The team can view", "yes", "Read-only", "shared"},
		sharing.TeamEdit: {"team edit", "Team can edit", "editable", ""},
	} {
		for i, cell := range cells {
			code := fmt.Sprintf("%s%d", level, i)
			wantCounts(t, importText(t, app, "code,url,Sharing\n"+code+","+example+","+cell+"\n"), 1, 0, 0)
			expect.Equal(t, cell, find(t, app, code, "").Sharing, level)
		}
	}
	wantSaid(t, importText(t, app, "url,sharing\n"+example+",sales\n"), `"sales" in the column "sharing" is not private`)

	importText(t, app, "code,url\nlisted,"+example+"\n")
	expect.Equal(t, "a list without the column", find(t, app, "listed", "").Sharing, sharing.TeamEdit)
	importText(t, app, "shortUrl,url,isAlias\n/exported,"+example+",true\n")
	expect.Equal(t, "an export without the column", find(t, app, "exported", "").Sharing, sharing.Private)

	twice := "url,sharing\n" + example + "a,private\n" + example + "a,team\n"
	wantCounts(t, importText(t, app, twice), 2, 0, 0)
	wantCounts(t, importText(t, app, twice), 0, 2, 0)
}

func TestAColleaguesExportHoldsNoSecret(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	team, hash := new(sharing.TeamEdit), quickHash("secret")
	rules := []link.Rule{{URL: coretest.Secret, Weight: 5}}
	app.Import(app.Admin, link.Record{
		Draft: link.Draft{URL: coretest.Secret, Rules: rules, Sharing: team}, PasswordHash: hash,
	})
	app.Create(app.Admin, link.Draft{URL: coretest.Secret, MaxClicks: new(3), Sharing: team})
	app.Create(app.Admin, link.Draft{URL: coretest.Secret})
	app.Create(app.Admin, link.Draft{URL: example, Sharing: team})
	colleague := app.NewActor("colleague", account.Member)
	for _, format := range []transfer.Format{transfer.CSV, transfer.JSONLines} {
		var out strings.Builder
		options := transfer.ExportOptions{Format: format, Filter: link.Filter{Team: true}}
		expect.Equal(t, "links", expect.Value(transfer.Export(t.Context(), app.Links, colleague, &out, options)), 3)
		file := out.String()
		if strings.Contains(file, coretest.Secret) || strings.Contains(file, "$2a$") || !strings.Contains(file, example) {
			t.Errorf("%s: %s", format, file)
		}
	}
}
