package view

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"linkfold/bot/grammar"
)

// Slack's mrkdwn has no way to escape "*", "_", "~", "`" or an emoji's name. So titles, tags, names and destinations
// go into plain text and rich text, where Slack reads no markup at all.

// maxLinkedBytes bounds a destination that a message links to.
const maxLinkedBytes = 2000

// oneLine makes text that can neither break its line nor reorder what is around it.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

func truncate(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, oneLine(text), false, false)
}

func plainSection(text string) slack.Block { return slack.NewSectionBlock(plain(text), nil, nil) }

func plainFootnote(text string) slack.Block { return slack.NewContextBlock("", plain(text)) }

func richText(parts ...slack.RichTextSectionElement) slack.Block {
	return slack.NewRichTextBlock("", slack.NewRichTextSection(parts...))
}

func richTextWords(text string) slack.RichTextSectionElement {
	return slack.NewRichTextSectionTextElement(text, nil)
}

// abbreviateURL is a destination with at most that many characters after its host,
// which is never cut: the end of a host says whose it is.
func abbreviateURL(destination string, most int) string {
	host, path, _ := strings.Cut(strings.TrimPrefix(destination, "https://"), "/")
	if rest, ok := strings.CutPrefix(destination, "http://"); ok {
		host, path, _ = strings.Cut(rest, "/")
		host = "http://" + host
	}
	return oneLine(truncate(host, 270) + truncate(strings.TrimSuffix("/"+path, "/"), most))
}

// destination links to a URL that fits a message, is whole and is not blocked, and else only shows its start.
func (r Renderer) destination(url string) slack.RichTextSectionElement {
	label := abbreviateURL(url, 90)
	if len(url) > maxLinkedBytes || !strings.HasPrefix(url, "http") || grammar.HasPlaceholder(url) || r.IsBlocked(url) {
		return richTextWords(label)
	}
	return slack.NewRichTextSectionLinkElement(url, label, nil)
}

// quotedOrCode matches what a message quotes of a person's input, and what it marks with backticks for them to type.
var quotedOrCode = regexp.MustCompile(`"(?:\\.|[^"\\])*"|“[^”]*”|` + "`[^`]+`")

// errorBlock shows a fault's message. What it says to type is set as code, and all else stays as it is.
func errorBlock(message string) slack.Block {
	var parts []slack.RichTextSectionElement
	message = oneLine(message)
	done := 0
	for _, at := range quotedOrCode.FindAllStringIndex(message, -1) {
		if message[at[0]] != '`' {
			continue
		}
		if done < at[0] {
			parts = append(parts, richTextWords(message[done:at[0]]))
		}
		typed := message[at[0]+1 : at[1]-1]
		parts = append(parts, slack.NewRichTextSectionTextElement(typed, &slack.RichTextSectionTextStyle{Code: true}))
		done = at[1]
	}
	if done < len(message) {
		parts = append(parts, richTextWords(message[done:]))
	}
	return richText(parts...)
}
