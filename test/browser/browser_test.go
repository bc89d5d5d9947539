//go:build npm

// Package browser drives the dashboard in chromium and firefox-esr, which must be on PATH. With LINKFOLD_SCREENSHOTS
// naming a folder, it also saves a picture of every page there.
package browser

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"linkfold/test/harness"
)

// TestPages looks at every page in both themes, on a desktop and on a phone.
func TestPages(t *testing.T) {
	t.Parallel()
	run(t, "chromium", "pages.js")
}

// TestFlows does what people come to do.
func TestFlows(t *testing.T) {
	t.Parallel()
	for _, browser := range []string{"firefox-esr", "chromium"} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			run(t, browser, "flows.js")
		})
	}
}

// TestImportPage imports files that change on disk, and presses the buttons more than once.
func TestImportPage(t *testing.T) {
	t.Parallel()
	for _, browser := range []string{"firefox-esr", "chromium"} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			run(t, browser, "import.js")
		})
	}
}

// run calls each of prepare once the server has the sample, and then runs the script.
func run(t *testing.T, browser, script string, prepare ...func(*harness.App)) {
	t.Helper()
	program, err := exec.LookPath(browser)
	if err != nil {
		t.Fatal(err)
	}
	// The base URL is only shown, never visited. It differs from the browser's address, as it does behind a proxy.
	app := harness.Start(t, "--base-url=http://go.example.com", "--country-header=X-Country",
		"--webhook-private-networks=127.0.0.1/32")
	sample, err := json.Marshal(fill(t, app))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range prepare {
		step(app)
	}
	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", script)
	node.Env = append(os.Environ(), "BROWSER_NAME="+browser, "BROWSER_PATH="+program, "SAMPLE="+string(sample))
	node.Stdout, node.Stderr = t.Output(), t.Output()
	err = node.Run()
	if err != nil {
		t.Fatal(err)
	}
}
