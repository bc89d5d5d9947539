package grammar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// wordsBeforeOption counts the words before the next option or URL. A phrase counts only as a flag, such as --team.
func wordsBeforeOption(words []word) int {
	end := slices.IndexFunc(words, func(w word) bool {
		return optionOf(w) != "" || w.isURL() || w.isFlag() && phraseAt([]word{w}).name != ""
	})
	if end < 0 {
		return len(words)
	}
	return end
}

func readTime(field **time.Time, name option, words []word, read func(string) (time.Time, error)) (int, error) {
	first := 0
	if len(words) > 0 && optionAt(words) == optFor {
		first = 1
	}
	end := first + valueLength(words[first:])
	if end == first {
		return 0, missingValue(name)
	}
	at, err := read(join(words[first:end]))
	*field = &at
	return end, err
}

func readMaxClicks(o *Options, words []word) (int, error) {
	limit, err := Limit(words[0].text)
	o.Max = &limit
	if len(words) > 1 && isClicks(words[1]) {
		return 2, err
	}
	return 1, err
}

func isClicks(w word) bool {
	return slices.Contains([]string{"click", "clicks", "visit", "visits", "use", "uses"}, w.keyword())
}

var groupedDigits = regexp.MustCompile(`^\d{1,3}([,._ ]\d{3})+$`)

// Limit reads a number of clicks, such as 100, 1,000 or 5k. "none" gives 0.
func Limit(text string) (int, error) {
	digits := strings.ToLower(strings.TrimSpace(text))
	if isNone(digits) {
		return 0, nil
	}
	if groupedDigits.MatchString(digits) {
		digits = strings.NewReplacer(",", "", ".", "", "_", "", " ", "").Replace(digits)
	}
	if thousands, ok := strings.CutSuffix(digits, "k"); ok {
		digits = thousands + "000"
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n < 1 {
		return 0, mistake("A click limit is a whole number from 1 to 2,147,483,647, or `none`. I got %s.", quote(text))
	}
	return int(n), nil
}

func isNone(text string) bool {
	return slices.Contains([]string{"none", "never", "unlimited", "off"}, text)
}

// readTitle takes a quoted title, or plain words when it is clear where they end.
// "title Market share" must not post to the channel, nor "title Our password rules" lock the link.
func readTitle(o *Options, words []word) (int, error) {
	n := 1
	if !words[0].quoted {
		n += wordsBeforeOption(words[1:])
	}
	if !words[0].quoted && n < len(words) {
		next := words[n]
		name := optionOf(next)
		if !next.isFlag() && (n > 1 || name == optNew || name == optShare || name == optPassword) {
			return 0, mistake("I cannot tell whether %s belongs to the title. "+
				"Put the title in quotes: `title \"Q3 plan\"`.", quote(next.displayed()))
		}
	}
	text := Emoji(join(words[:n]))
	o.Title = &text
	return n, nil
}

// readTags takes one tag, or several with commas between them.
func readTags(o *Options, words []word) int {
	n := 1
	for n < len(words) && strings.HasSuffix(words[n-1].text, ",") && wordsBeforeOption(words[n:n+1]) == 1 {
		n++
	}
	if o.Tags == nil {
		o.Tags = &[]string{}
	}
	if n == 1 && words[0].keyword() == "none" {
		return n
	}
	for tag := range strings.SplitSeq(Emoji(join(words[:n])), ",") {
		// A leading "#" is how people write a tag, and no part of its name.
		tag = strings.TrimPrefix(strings.TrimSpace(tag), "#")
		if tag != "" {
			*o.Tags = append(*o.Tags, tag)
		}
	}
	return n
}

// Password checks a password that came through Slack. No error about a password repeats what was typed.
func Password(text string) (string, error) {
	if Emoji(text) != text {
		return "", mistake("Slack sends an emoji as its name between colons, so I cannot tell which of the two " +
			"visitors should type. Choose a password without one.")
	}
	return text, nil
}

// readPassword takes one word, or several in quotes. It asks where it would have to guess, since nobody sees a
// password again to notice that it was misread.
func readPassword(o *Options, words []word) error {
	w := words[0]
	switch {
	case w.keyword() == "none":
		o.Password = new("")
		return nil
	case w.text == "", optionOf(w) != "", slices.Contains([]string{"protect", "protected"}, w.keyword()):
		return missingValue(optPassword)
	case w.unclosed, w.unwrapped, !w.quoted && !startsOption(words[1:]):
		return mistake("I cannot tell where the password starts and ends. Put it in quotes: `password \"two words\"`.")
	}
	text, err := Password(w.displayed())
	o.Password = &text
	return err
}
