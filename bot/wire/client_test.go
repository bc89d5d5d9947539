package wire

import (
	"net/url"
	"testing"
)

// The guard is asked directly, so that no connection is made.
func TestResponseURLsAreFollowedOnlyToSlack(t *testing.T) {
	client := NewClient(&url.URL{Scheme: "http", Host: "127.0.0.1:9000", Path: "/api/"}, "", "")
	for address, want := range map[string]bool{
		"https://hooks.slack.com/commands/T1/2/x":    true,
		"https://team.slack.com/commands/x":          true,
		"https://hooks.slack-gov.com/actions/x":      true,
		"http://127.0.0.1:9000/respond/1":            true,
		"http://127.0.0.1:9001/respond/1":            false,
		"http://hooks.slack.com/commands/x":          false,
		"https://hooks.slack.com:8443/x":             false,
		"https://hooks.slack.com.example.com/x":      false,
		"https://notslack.com/x":                     false,
		"https://hooks.slack.com@example.com/x":      false,
		"https://example.com/hooks.slack.com":        false,
		"https://example.com\\@hooks.slack.com/x":    false,
		"https://example.com#https://a.slack.com/xx": false,
		"": false,
	} {
		if got := client.trusts(address); got != want {
			t.Errorf("trusts(%q) = %v", address, got)
		}
	}
}
