package transfer

import (
	"regexp"
	"strings"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

var (
	// golinkOrigin matches the start of an address on golink itself: its short host, or its name in a tailnet.
	golinkOrigin = regexp.MustCompile(`(?i)^(?:(?:https?:)?//)?go(?:\.[a-z0-9-]+\.ts\.net)?(?::80|:443)?($|[/?#]|\{/\*\})`)
	// pathAtEnd matches a destination whose query or fragment ends in a path, such as #/docs or ?folder=/docs.
	pathAtEnd = regexp.MustCompile(`[?#](?:.*=)?[^=]*/[^=]*$`)
	// openParameter matches a destination whose last parameter waits for its value, such as ?q=.
	openParameter = regexp.MustCompile(`[?&][\w.-]+=$`)
	// relativeAddress matches what a browser seeks on golink itself: /name, or a name that cannot be a scheme or host.
	relativeAddress = regexp.MustCompile(`^(?:/(?:$|[^/])|[\w-]+(?:$|[/?#]|\{/\*\}))`)
)

// readGolink makes the record do what the row's link did in golink. There everybody can see every link, and edit one
// that no person owns.
func (p *parsedRow) readGolink(record *link.Record) {
	record.IgnoresHyphens, record.MayLeadToLink, record.SourceURL = true, true, record.URL
	level := sharing.TeamView
	if !account.IsAddress(p.owner) {
		p.owner, level = "", sharing.TeamEdit
	}
	if record.Sharing == nil {
		record.Sharing = &level
	}
	destination, err := golinkDestination(record.URL)
	if err != nil {
		p.mistake = "The destination is a golink template " + err.Error() + "."
		return
	}
	record.URL = destination
	if match := golinkOrigin.FindStringSubmatchIndex(destination); match != nil {
		record.URL, p.leadsToOwnDomain = destination[match[2]:], true
	} else if relativeAddress.MatchString(destination) {
		p.leadsToOwnDomain = true
	}
	if p.leadsToOwnDomain && !strings.HasPrefix(record.URL, "/") {
		if rest, isAtRoot := strings.CutPrefix(record.URL, link.SlashAndPath); isAtRoot {
			record.URL = link.WholePath + rest
		}
		record.URL = "/" + record.URL
	}
}

// golinkDestination returns the destination with which ForwardPath does what golink did with long.
func golinkDestination(long string) (string, error) {
	if strings.Contains(long, "{{") {
		return translateTemplate(long)
	}
	// golink adds a visitor's path to the very end. That is of use after a query or fragment only if a path or an
	// open parameter ends it.
	destination := link.EscapePlaceholders(long)
	switch {
	case openParameter.MatchString(destination):
		return destination + link.WholePath, nil
	case !pathAtEnd.MatchString(destination):
		return destination, nil
	case strings.HasSuffix(destination, "/"):
		return destination + link.WholePath, nil
	}
	return destination + link.SlashAndPath, nil
}
