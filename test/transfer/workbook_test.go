package transfer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestWorkbooksOnTheCommandLine(t *testing.T) {
	site, dir := harness.Start(t).Site, t.TempDir()
	results, exported := filepath.Join(dir, "results.XLSX"), filepath.Join(dir, "links.xlsx")
	piped := harness.Command(t, append([]string{"import", "-", "--results", results}, site.Flags()...)...)
	piped.Stdin = strings.NewReader(string(expect.Value(os.ReadFile(samples + "campaign.xlsx"))))
	want(t, harness.Finish(t, piped), 1, `sheet "Autumn": 3 links created`, `"Winter"`, "row 8: ")
	want(t, site.Run(t, "import", results), 1, `sheet "Links"`, "3 already there")

	want(t, site.Run(t, "export", "--output", exported), 0, "Exported 3 links")
	want(t, site.Run(t, "export", "--output", exported, "--status=typo"), 1, "not a status")
	want(t, site.Run(t, "import", exported), 0, `sheet "Links"`, "3 already there")
	want(t, site.Run(t, "export", "--output", filepath.Join(dir, "links.xls")), 1, "ends in .xlsx")
}

func TestExportTakesTagsAndDays(t *testing.T) {
	site, dir := harness.Start(t).Site, t.TempDir()
	table, exported := filepath.Join(dir, "table.csv"), filepath.Join(dir, "links.csv")
	expect.NoError(t, os.WriteFile(table, []byte("url,tags,created\n"+
		"https://example.com/a,one|two,2024-03-01T23:30:00Z\nhttps://example.com/b,one,2024-03-02T12:00:00Z\n"), 0o600))
	want(t, site.Run(t, "import", table), 0)
	for flags, said := range map[string]string{
		"--tag=one":                 "2 links",
		"--tag=one --tag=two":       "1 link ",
		"--created-to=2024-03-01":   "1 link ",
		"--created-from=2024-03-02": "1 link ",
		"--created-from=2024-03-02 --created-to=2024-03-02 --time-zone=Europe/Berlin": "2 links",
	} {
		want(t, site.Run(t, append([]string{"export", "--output", exported}, strings.Fields(flags)...)...), 0, said)
	}
	want(t, site.Run(t, "export", "--created-to=soon"), 1, `--created-to: "soon" is not a date`)
}
