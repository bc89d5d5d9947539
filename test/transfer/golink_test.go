package transfer_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestGolinksLinksWorkWhenTheyAreImportedBeforeTheFirstStart(t *testing.T) {
	t.Parallel()
	site, file := harness.NewSite(t), filepath.Join(t.TempDir(), "golink.jsonl")
	expect.NoError(t, os.WriteFile(file, []byte(`{"Short":"docs","Long":"/team-wiki/Docs","Owner":"member@example.com"}
{"Short":"team-wiki","Long":"https://example.com/wiki","Owner":"member@example.com"}
{"Short":"search","Long":"https://example.com/?q={{QueryEscape .Path}}","Owner":""}
{"Short":"go","Long":"http://go","Owner":""}
{"Short":"round","Long":"go/round/again","Owner":""}
`), 0o600))
	want(t, site.Run(t, "migrate"), 0)
	want(t, site.Run(t, "import", file), 0, "5 links created")

	const base = "https://go.example"
	app := harness.StartOn(t, site, "--base-url="+base)
	for path, location := range map[string]string{
		"DOCS/a%2Fb?x=1": base + "/team-wiki/Docs/a%2Fb?x=1", "teamwiki/Docs": "https://example.com/wiki/Docs",
		"search/c++": "https://example.com/?q=c%2B%2B", "go": base + "/",
	} {
		expect.Equal(t, path, app.Visit(path).Location(), location)
	}
	expect.Equal(t, "a circle", app.Visit("round").Status, http.StatusGone)
	expect.Equal(t, "a path that climbs", app.Visit("teamwiki/%2e%2e/x").Status, http.StatusNotFound)

	again := site.Run(t, "import", file)
	want(t, again, 0, "5 already there")
	expect.Equal(t, "problems", again.Stderr, "")
	want(t, site.Run(t, "export", "--user=member@example.com"), 0, base+"/team-wiki/Docs")
}
