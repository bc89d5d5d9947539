//go:build npm

// Package clients_test checks the API with clients that others wrote. Run npm ci here first.
package clients_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"linkfold/test/harness"
)

func TestClients(t *testing.T) {
	scripts, err := filepath.Glob("*.test.js")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, script := range scripts {
		t.Run(script, func(t *testing.T) {
			app := harness.Start(t)
			node := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=spec", script)
			node.Env = append(os.Environ(), "LINKFOLD_URL="+app.URL, "LINKFOLD_KEY="+app.AdminKey)
			output, err := node.CombinedOutput()
			t.Logf("%s", output)
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
