//go:build npm

package browser

import (
	"testing"

	"linkfold/internal/click"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// TestReports reads a week's report, shares it, and opens it with no account. The oldest days have been dropped.
func TestReports(t *testing.T) {
	t.Parallel()
	run(t, "chromium", "reports.js", func(app *harness.App) {
		upkeep := click.Upkeep{Store: app.Store, Now: app.Clock.Now}
		expect.NoError(t, upkeep.Retention.UnmarshalText([]byte("18d")))
		expect.NoError(t, upkeep.Run(t.Context()))
	})
}
