package transfer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestACampaignIsMadeAndCorrected(t *testing.T) {
	site := harness.NewSite(t)
	want(t, site.Run(t, "migrate"), 0)
	path := filepath.Join(t.TempDir(), "links.csv")
	save := func(content string) { expect.NoError(t, os.WriteFile(path, []byte(content), 0o600)) }

	save("name,url,UTM Source\nr1,https://example.com/ofer,mail\nr2,https://example.com/ofer,mail\n")
	want(t, site.Run(t, "import", path, "--dry-run"), 0, "1 link would be created", "--each-row")
	want(t, site.Run(t, "import", path, "--each-row", "--tag", "a,b", "--tag", "autumn"), 0, "2 links created")

	exported := site.Run(t, "export", "--tag", "a,b")
	want(t, exported, 0, "/ofer?utm_source=mail", "autumn")
	save(strings.ReplaceAll(exported.Stdout, "/ofer", "/offer"))
	want(t, site.Run(t, "import", path), 1, "--update")
	const change = `Destination: "https://example.com/ofer?utm_source=mail" → "https://example.com/offer?utm_source=mail"`
	want(t, site.Run(t, "import", path, "--update", "--dry-run"), 0, change, "2 links would be updated")
	want(t, site.Run(t, "import", path, "--update"), 0, change, "2 links updated")
	want(t, site.Run(t, "import", path, "--update"), 0, "0 links updated, 0 created, 2 unchanged")
}
