//go:build npm

package browser

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"linkfold/internal/account"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// TestBulk selects and changes the links of a campaign of 5,000.
func TestBulk(t *testing.T) {
	t.Parallel()
	for _, browser := range []string{"firefox-esr", "chromium"} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			app := harness.Start(t, "--base-url=http://go.example.com")
			app.NewActor("teammate", account.Member)
			app.CreateTagged(app.Admin, "spring", 5000)
			app.CreateTagged(app.Admin, "flyer", 8)
			sample := expect.Value(json.Marshal(map[string]string{"url": app.URL, "adminKey": app.AdminKey}))
			node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", "bulk.js")
			node.Env = append(os.Environ(), "BROWSER_NAME="+browser, "BROWSER_PATH="+expect.Value(exec.LookPath(browser)),
				"SAMPLE="+string(sample), "HURRIED_URL="+app.HurriedDashboard().URL)
			node.Stdout, node.Stderr = t.Output(), t.Output()
			expect.NoError(t, node.Run())
		})
	}
}
