// Package transfer_test runs the built binary's import, export and copy.
package transfer_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkfold/test/expect"
	"linkfold/test/harness"
)

const samples = "../../internal/transfer/testdata/"

// want checks the exit code, and that standard output and error together contain texts.
func want(t *testing.T, out harness.Output, exitCode int, texts ...string) {
	t.Helper()
	if out.ExitCode != exitCode || slices.ContainsFunc(texts, func(text string) bool {
		return !strings.Contains(out.Stdout+out.Stderr, text)
	}) {
		t.Errorf("got %+v, want exit code %d and %q", out, exitCode, texts)
	}
}

func TestImportAndExportBesideAServer(t *testing.T) {
	app, dir := harness.Start(t), t.TempDir()
	site := app.Site
	want(t, site.Run(t, "import", samples+"plain.csv", "--user=marketing", "--dry-run"), 0, "3 links would be created")
	want(t, site.Run(t, "export", "--user=marketing"), 1, "no user named")

	results := filepath.Join(dir, "results.csv")
	want(t, site.Run(t, "import", samples+"plain.csv", "--user=marketing", "--results", results), 0, "3 links created")
	written, err := os.ReadFile(results)
	if err != nil || !strings.Contains(string(written), app.URL+"/spring") ||
		app.Visit("spring").Location() != "https://example.com/spring" {
		t.Errorf("results: %s, %v", written, err)
	}
	want(t, site.Run(t, "import", results, "--results", results), 1, "the file being imported")
	want(t, site.Run(t, "import", results), 0, "3 already there")
	want(t, site.Run(t, "import", samples+"golink.jsonl"), 1, "line 3: ", "2 links created")

	backup := filepath.Join(dir, "links.jsonl")
	want(t, site.Run(t, "export", "--output", backup), 0, "Exported 5 links")
	want(t, site.Run(t, "export", "--team", "--output", filepath.Join(dir, "team.csv")), 0, "Exported 2 links")
	want(t, site.Run(t, "export", "--output", backup, "--status=typo"), 1, "not a status")
	if out := site.Run(t, "export", "--tag=food"); !strings.HasPrefix(out.Stdout, "shortUrl,url,") ||
		strings.Count(out.Stdout, "\n") != 2 {
		t.Errorf("got %+v", out)
	}

	other := harness.NewSite(t)
	want(t, other.Run(t, "import", backup), 1, "no Linkfold database")
	want(t, other.Run(t, "migrate"), 0)
	piped := harness.Command(t, append([]string{"import", "-"}, other.Flags()...)...)
	content, err := os.ReadFile(backup)
	expect.NoError(t, err)
	piped.Stdin = strings.NewReader(string(content))
	want(t, harness.Finish(t, piped), 0, "of a Linkfold export: 5 links created")
	want(t, other.Run(t, "export", "--user=marketing"), 0, "/spring")
}
