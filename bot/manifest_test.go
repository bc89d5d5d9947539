package bot_test

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/domain"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

type manifest struct {
	Display  struct{ Name, Description string } `json:"display_information"`
	Features struct {
		Commands  []struct{ Command, URL string } `json:"slash_commands"`
		Shortcuts []struct{ Name, Description string }
		Domains   []string `json:"unfurl_domains"`
		Home      struct {
			ReadOnly bool `json:"messages_tab_read_only_enabled"`
		} `json:"app_home"`
	}
	OAuth    struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
	Settings struct {
		SocketMode bool `json:"socket_mode_enabled"`
	}
}

// readManifest also checks Slack's limits, and that the printed link carries the same manifest.
func readManifest(t *testing.T, out harness.Output) (m manifest) {
	t.Helper()
	create, err := url.Parse(regexp.MustCompile(`https://api\.slack\.com/apps\S+`).FindString(out.Stderr))
	var linked manifest
	if err != nil || json.Unmarshal([]byte(out.Stdout), &m) != nil ||
		json.Unmarshal([]byte(create.Query().Get("manifest_json")), &linked) != nil || !cmp.Equal(m, linked) {
		t.Fatalf("got %+v", out)
	}
	shortcut := m.Features.Shortcuts[0]
	if len(m.Display.Name) > 35 || len(m.Display.Description) > 140 ||
		len(shortcut.Name) > 24 || len(shortcut.Description) > 150 {
		t.Fatalf("a text is too long for Slack: %+v", m)
	}
	if m.Features.Home.ReadOnly {
		t.Fatal("no command can be typed under a reminder")
	}
	return m
}

func TestManifest(t *testing.T) {
	w := start(t, "--base-url", "https://go.example.com")
	expect.Value(w.Domains.Add(t.Context(), w.Admin, "second.example:8443", domain.Patch{}))
	m := readManifest(t, w.Site.Run(t, "slack", "manifest", "--slack-command", "go"))
	if m.Settings.SocketMode || m.Features.Commands[0].Command != "/go" ||
		m.Features.Commands[0].URL != "https://go.example.com/-/slack/commands" ||
		strings.Join(m.Features.Domains, " ") != "go.example.com second.example" ||
		strings.Join(m.OAuth.Scopes.Bot, " ") !=
			"commands users:read users:read.email chat:write links:read links:write" {
		t.Errorf("for a public installation: %+v", m)
	}

	out := harness.Finish(t, harness.Command(t, "slack", "manifest", "--data-dir", t.TempDir()))
	m = readManifest(t, out)
	if !m.Settings.SocketMode || strings.Contains(out.Stdout, "http") || strings.Contains(out.Stdout, "links:") {
		t.Errorf("before any installation: %s", out.Stdout)
	}
}
