package view

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"
)

// maxText is Block Kit's limit on a text, in characters.
const maxText = 3000

// markup is Slack's mrkdwn. A constant converts to it by itself; every other
// string must pass through escape, so the compiler keeps users' text as text.
type markup string

// escape makes one line that can neither ping, nor link, nor reorder what is around it.
func escape(text string) markup {
	line := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
	return markup(slackutilsx.EscapeMessage(line))
}

// short is escape for at most that many characters of text.
func short(text string, most int) markup { return escape(clip(text, most)) }

func clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}

func code(text string) markup { return "`" + short(strings.ReplaceAll(text, "`", "'"), 200) + "`" }

func join(parts []markup, between markup) markup {
	var all markup
	for _, part := range parts {
		if all != "" && part != "" {
			all += between
		}
		all += part
	}
	return all
}

func lines(parts ...markup) markup { return join(parts, "\n") }

func dotted(parts ...markup) markup { return join(parts, "  ·  ") }

// anchor links to an address of our own.
func anchor(address string, label markup) markup { return "<" + escape(address) + "|" + label + ">" }

// address shows a short link whole, so that it can be copied as text.
func address(shortURL string) markup { return "<" + escape(shortURL) + ">" }

// abridged is a destination with at most that many characters after its host,
// which is never cut: the end of a host says whose it is.
func abridged(destination string, most int) markup {
	host, path, _ := strings.Cut(strings.TrimPrefix(destination, "https://"), "/")
	if plain, ok := strings.CutPrefix(destination, "http://"); ok {
		host, path, _ = strings.Cut(plain, "/")
		host = "http://" + host
	}
	return short(host, 270) + short(strings.TrimSuffix("/"+path, "/"), most)
}

// destination links to a URL where that fits a message, and else only shows its start.
func destination(url string) markup {
	label := abridged(url, 90)
	if len(escape(url)) > 800 || strings.Contains(url, "|") || !strings.HasPrefix(url, "http") {
		return label
	}
	return anchor(url, label)
}

// mrkdwn is verbatim, or Slack would turn a plain "@everyone" into a mention.
func mrkdwn(text markup) *slack.TextBlockObject {
	shown := string(text)
	if utf8.RuneCountInString(shown) > maxText {
		// Whole lines go, since no link or entity spans two.
		shown = clip(shown, maxText-1)
		shown = shown[:strings.LastIndexByte(shown, '\n')+1] + "…"
	}
	return slack.NewTextBlockObject(slack.MarkdownType, shown, false, true)
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func section(text markup) *slack.SectionBlock { return slack.NewSectionBlock(mrkdwn(text), nil, nil) }

func footnote(text markup) slack.Block { return slack.NewContextBlock("", mrkdwn(text)) }
