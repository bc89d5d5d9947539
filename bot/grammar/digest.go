package grammar

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"linkfold/internal/digest"
)

// DigestAction is what is to be done with digests.
type DigestAction int

// The actions.
const (
	Subscribe DigestAction = iota
	ListDigests
	StopDigests
	PreviewDigest
)

// DigestOptions is what was said of a digest, besides its links. What was not said is zero.
type DigestOptions struct {
	Action  DigestAction
	Cadence digest.Cadence
	// Day and Minute are as in digest.Schedule.
	Day    int
	Minute *int
	Zone   string
	// To is the Slack ID of a channel or a colleague, or Here or Me.
	To string
}

// The recipients that depend on who types, and where.
const (
	Here = "here"
	Me   = "me"
)

var (
	ordinal  = regexp.MustCompile(`^(\d{1,2})(st|nd|rd|th)?$`)
	zoneName = regexp.MustCompile(`^(?i)(africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific)/`)
	zoneWord = regexp.MustCompile(`[a-z]+`)
)

// asksForDigest reports whether words are a sentence such as "weekly digest" or "stop my digests".
func asksForDigest(words []word) bool {
	namesDigest := func(w word) bool { return w.isOneOf("digest digests") }
	if len(words) == 2 && words[0].isOneOf("list") {
		return words[1].isOneOf("digests")
	}
	leads := words[0].isOneOf("weekly monthly daily stop cancel send unsubscribe subscribe preview")
	return namesDigest(words[0]) || leads && slices.ContainsFunc(words, namesDigest)
}

// digest reads a whole command about digests, whose parts may come in any order.
func (p Parser) digest(words []word) (Command, error) {
	c := Command{Verb: Digest}
	if len(words) == 1 || words[0].isOneOf("digests") {
		c.Digest.Action = ListDigests
	}
	for len(words) > 0 {
		used, err := p.readDigestPart(&c, words)
		if err != nil {
			return Command{}, err
		}
		words = words[used:]
	}
	return c, c.checkScope()
}

func (p Parser) readDigestPart(c *Command, words []word) (int, error) {
	o := &c.Digest
	for _, read := range []func([]word) (int, error){o.readAction, o.readRecipient, o.readTime, o.readDay, c.readScope} {
		if used, err := read(words); used > 0 || err != nil {
			return used, err
		}
	}
	switch w := words[0]; {
	case w.isOneOf("digest digests a an and every each at to this send post subscribe start add new set up about " +
		"report stats day time timezone zone please"):
	case c.Link == "" && w.text != "":
		c.Link = Emoji(w.text)
	default:
		return 0, mistake("I don't know what to do with %s and %s. Write it like "+
			"`%s digest weekly tag spring to #marketing on friday at 16:00`.", quote(c.Link), quote(w.displayed()), p.Name)
	}
	return 1, nil
}

func (o *DigestOptions) readAction(words []word) (int, error) {
	switch w := words[0]; {
	case w.isOneOf("stop cancel off unsubscribe delete remove end"):
		o.Action = StopDigests
	case o.Action == StopDigests && w.isOneOf("now"):
	case w.isOneOf("now preview test"):
		o.Action = PreviewDigest
	case w.isOneOf("list ls show help"):
		o.Action = ListDigests
	default:
		return 0, nil
	}
	return 1, nil
}

func (o *DigestOptions) readRecipient(words []word) (int, error) {
	switch w := words[0]; {
	case w.channelID != "":
		return 1, setOnce(&o.To, w.channelID, "recipient")
	case w.isOneOf("here channel") && (len(words) == 1 || words[1].channelID == ""):
		return 1, setOnce(&o.To, Here, "recipient")
	case w.isOneOf("channel"):
		return 1, nil
	case w.isOneOf("me dm myself"):
		return 1, setOnce(&o.To, Me, "recipient")
	case w.isOneOf("to send") && len(words) > 1 && words[1].userID != "":
		return 2, setOnce(&o.To, words[1].userID, "recipient")
	case w.userID == "" && !w.quoted && strings.IndexAny(w.text, "#@") == 0:
		return 0, mistake("Slack did not tell me who or what %s is. Pick it from the list that Slack shows as you type, "+
			"or write `here` in the channel. For a tag, write `tag NAME`.", quote(w.text))
	}
	return 0, nil
}

// readTime reads a time of day, or a time zone.
func (o *DigestOptions) readTime(words []word) (int, error) {
	w := words[0]
	if w.isOneOf("utc gmt") {
		return 1, setOnce(&o.Zone, "UTC", "time zone")
	}
	if zoneName.MatchString(w.text) && !w.quoted {
		return 1, o.setZone(strings.TrimRight(w.text, ",."))
	}
	if hour, ok := map[string]int{"morning": 9, "afternoon": 15, "evening": 18}[strings.TrimSuffix(w.bare(), "s")]; ok {
		if o.Minute == nil {
			o.Minute = new(hour * 60)
		}
		return 1, nil
	}
	clock, used := w.bare(), 1
	switch {
	case len(words) > 1 && words[1].isOneOf("am pm"):
		clock, used = clock+words[1].bare(), 2
	case len(words) > 1 && w.isOneOf("at") && isNumber(words[1]) && (len(words) == 2 || !words[2].isOneOf("am pm")):
		clock, used = words[1].bare()+":00", 2
	}
	rest, sinceMidnight, ok := cutClock(clock)
	if ok && rest == "" {
		o.Minute = new(int(sinceMidnight % day / time.Minute))
		return used, nil
	}
	if used > 1 || timeOfDay.FindString(clock) == clock && clock != "" {
		return 0, mistake("%s is not a time of day. Write it like `9am` or `17:30`.", quote(join(words[:used])))
	}
	return 0, nil
}

func isNumber(w word) bool { return w.bare() != "" && strings.Trim(w.bare(), "0123456789") == "" }

// setZone takes an IANA name as it is spelled, and most of them in any letter case.
func (o *DigestOptions) setZone(typed string) error {
	capitalized := zoneWord.ReplaceAllStringFunc(strings.ToLower(typed), func(part string) string {
		return strings.ToUpper(part[:1]) + part[1:]
	})
	for _, name := range []string{capitalized, typed} {
		if _, err := time.LoadLocation(name); err == nil && !strings.Contains(name, "//") {
			return setOnce(&o.Zone, name, "time zone")
		}
	}
	return mistake("%s is not an IANA time zone, such as `Europe/Berlin` or `UTC`.", quote(typed))
}

// readDay reads how often a digest is sent, or on which day.
func (o *DigestOptions) readDay(words []word) (int, error) {
	w := words[0]
	weekday := indexOfName(weekdayNames, strings.TrimSuffix(w.bare(), "s"))
	switch {
	case w.isOneOf("daily hourly yearly quarterly fortnightly biweekly weeks months days other"),
		w.isOneOf("every each") && len(words) > 1 && words[1].isOneOf("day hour year quarter weekday"):
		return 0, mistake("A digest is `weekly` or `monthly`.")
	case w.isOneOf("weekly week"):
		return 1, o.setDay(digest.Weekly, 0)
	case w.isOneOf("monthly month"):
		return 1, o.setDay(digest.Monthly, 0)
	case weekday >= 0:
		return 1, o.setDay(digest.Weekly, (weekday+6)%7+1)
	case w.isOneOf("first"):
		return 1, o.setDay(digest.Monthly, 1)
	case w.isOneOf("last") && len(words) > 1 && words[1].isOneOf("week month"):
		return 1, nil
	case w.isOneOf("last"):
		return 1, o.setDay(digest.Monthly, digest.LastDay)
	}
	match := ordinal.FindStringSubmatch(w.bare())
	if match == nil {
		return 0, nil
	}
	dayOfMonth := number(match[1])
	if dayOfMonth < 1 || dayOfMonth > digest.LastDay {
		return 0, mistake("No month has a day %s.", quote(w.text))
	}
	return 1, o.setDay(digest.Monthly, dayOfMonth)
}

// setDay keeps the day that was said before if chosen is 0.
func (o *DigestOptions) setDay(cadence digest.Cadence, chosen int) error {
	if o.Cadence != "" && o.Cadence != cadence || o.Day != 0 && chosen != 0 && o.Day != chosen {
		return mistake("A digest is sent on one day of the week, as in `weekly on friday at 9am`, " +
			"or on one day of the month, as in `monthly on the 15th`.")
	}
	o.Cadence, o.Day = cadence, max(o.Day, chosen)
	return nil
}
