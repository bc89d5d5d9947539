package bot

import (
	"net/url"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"golang.org/x/net/publicsuffix"

	"linkfold/bot/transport"
)

// maxUnfurlDomains is Slack's limit.
const maxUnfurlDomains = 5

// Setup is what a Slack app has to know of an installation.
type Setup struct {
	BaseURL string
	// Domains are the further short domains.
	Domains    []string
	Command    string
	SocketMode bool
}

// Manifest describes the Slack app, with no scope that is not used.
func (s Setup) Manifest() slack.Manifest {
	urlOf := func(path string) string {
		if s.SocketMode {
			return ""
		}
		return s.BaseURL + path
	}
	scopes := []string{"commands", "users:read", "users:read.email", "chat:write"}
	events := []string{"app_home_opened"}
	domains := s.unfurlDomains()
	if len(domains) > 0 {
		scopes, events = append(scopes, "links:read", "links:write"), append(events, "link_shared")
	}
	return slack.Manifest{
		Metadata: slack.ManifestMetadata{MajorVersion: 1, MinorVersion: 1},
		Display: slack.Display{
			Name: "Linkfold", Description: "Shorten links, share them and see their clicks.",
			BackgroundColor: "#1f2937",
		},
		Features: slack.Features{
			BotUser: slack.BotUser{DisplayName: "Linkfold"},
			// The Messages tab is not read-only, so that commands can be typed under a reminder.
			AppHome: slack.AppHome{HomeTabEnabled: true, MessagesTabEnabled: true},
			SlashCommands: []slack.ManifestSlashCommand{{
				Command: s.Command, Description: "Shorten a link, or find one",
				UsageHint:    "URL [as NAME] [team], NAME, team, top, digest, or help",
				ShouldEscape: true, Url: urlOf(transport.CommandsPath),
			}},
			Shortcuts: []slack.Shortcut{{
				Name: "Shorten links", CallbackID: "shorten_links", Type: slack.MessageShortcut,
				Description: "Make a short link for each link in this message",
			}},
			UnfurlDomains: domains,
		},
		OAuthConfig: slack.OAuthConfig{Scopes: slack.OAuthScopes{Bot: scopes}},
		Settings: slack.Settings{
			EventSubscriptions: &slack.EventSubscriptions{RequestUrl: urlOf(transport.EventsPath), BotEvents: events},
			Interactivity:      &slack.Interactivity{IsEnabled: true, RequestUrl: urlOf(transport.InteractionsPath)},
			SocketModeEnabled:  s.SocketMode,
		},
	}
}

// unfurlDomains leaves out what Slack will not register: addresses, ports, bare names and international ones.
func (s Setup) unfurlDomains() (hosts []string) {
	_, base, _ := strings.Cut(s.BaseURL, "://")
	for _, name := range append([]string{base}, s.Domains...) {
		host := (&url.URL{Host: name}).Hostname()
		isName := strings.LastIndexByte(host, '.') > 0 && host[len(host)-1] >= 'a' && !strings.Contains(host, ":")
		if isName && !strings.Contains(host, "xn--") && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts[:min(len(hosts), maxUnfurlDomains)]
}

// Reachable reports whether Slack could post to the base URL, as far as its spelling tells.
func (s Setup) Reachable() bool {
	return strings.HasPrefix(s.BaseURL, "https://") && isPublic(s.BaseURL)
}

// isPublic reports whether a URL's host lies under a top-level domain of the internet.
func isPublic(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	dot := strings.LastIndexByte(u.Hostname(), '.')
	_, known := publicsuffix.PublicSuffix("a" + u.Hostname()[max(dot, 0):])
	return dot > 0 && known
}
