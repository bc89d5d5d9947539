package grammar

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxTop is the longest list of top links, so that it fits one message.
	MaxTop = 20
	// maxPeriodWords is the length of "over the last 2 years 6 months".
	maxPeriodWords = 7
)

// Scope narrows a report, together with a Command's Link and Domain.
type Scope struct {
	Tag string
	// Everyone is set by "all", and Mine by "my links".
	Everyone, Mine bool
	// OwnerSlackID or OwnerName names the one owner whose links are covered.
	OwnerSlackID, OwnerName string
}

// NamesLinks reports whether the command says which links a report covers.
func (c Command) NamesLinks() bool { return c.Link != "" || c.Domain != "" || c.Scope != Scope{} }

// isOneOf reports whether w is among words, which have spaces between them. Punctuation after w does not count.
func (w word) isOneOf(words string) bool { return slices.Contains(strings.Fields(words), w.bare()) }

// bare is the keyword without the punctuation of a sentence.
func (w word) bare() string {
	return strings.TrimRight(strings.ReplaceAll(w.keyword(), "’", "'"), ",.?!")
}

// question reads the reports that start with a word which may also be the name of a link, as "best links today" does.
func (p Parser) question(words []word) (Command, bool) {
	if len(words) < 2 || !words[0].isOneOf("which best report") {
		return Command{}, false
	}
	verb := Top
	if words[0].isOneOf("report") {
		verb = Stats
	}
	c, err := p.report(verb, words[1:])
	return c, err == nil && c.Link == ""
}

// report reads what follows "stats" or "top": which links, and a period, in any order.
func (p Parser) report(verb Verb, words []word) (Command, error) {
	c := Command{Verb: verb}
	if verb == Stats && p.startsWithLink(words) {
		c.Link, words = Emoji(words[0].text), words[1:]
	}
	for len(words) > 0 {
		used, err := p.readReportPart(&c, words)
		if err != nil {
			return Command{}, err
		}
		words = words[used:]
	}
	if period, ok := p.Period(c.Link); ok && c.Scope != (Scope{}) && c.Period == (Period{}) {
		c.Link, c.Period = "", period
	}
	return c, c.checkScope()
}

// startsWithLink reports whether the first word after "stats" names a link. A lone word is a period only when it is
// too short to be a generated code, as "30d" is.
func (p Parser) startsWithLink(words []word) bool {
	if len(words) == 0 || words[0].text == "" {
		return false
	}
	_, periodWords := p.periodAt(words)
	scopeWords, _ := new(Command).readScope(words)
	if len(words) == 1 && !words[0].isOneOf("all everything everyone mine") && words[0].userID == "" {
		scopeWords = 0
	}
	return scopeWords == 0 && (periodWords == 0 || periodWords == 1 && len(words[0].text) >= 4)
}

// readReportPart reads the first of words and any that belong to it, and returns how many that is.
func (p Parser) readReportPart(c *Command, words []word) (int, error) {
	if period, used := p.periodAt(words); used > 0 {
		if c.Period != (Period{}) {
			return 0, mistake("A report covers one period, and I found two. It is compared with the time before it.")
		}
		c.Period = period
		return used, nil
	}
	if count, err := strconv.Atoi(words[0].text); err == nil && c.Verb == Top {
		if count < 1 || count > MaxTop {
			return 0, mistake("A message has room for 1 to %d top links. The dashboard's CSV has more.", MaxTop)
		}
		c.Count = count
		return 1, nil
	}
	if used, err := c.readScope(words); used > 0 || err != nil {
		return used, err
	}
	if c.Verb == Stats && !c.NamesLinks() && words[0].text != "" {
		c.Link = Emoji(words[0].text)
		return 1, nil
	}
	return 0, mistake("I could not read %s as a period. Use `today`, `yesterday`, `this week`, `last month`, or a "+
		"length of up to five years, such as `24h`, `30d` or `1y`. To choose links, write `tag NAME`, `@colleague`, "+
		"`domain NAME` or `all`.", quote(join(words)))
}

// periodAt returns the longest period that starts words, and how many words it has.
func (p Parser) periodAt(words []word) (Period, int) {
	for n := min(len(words), maxPeriodWords); n > 0; n-- {
		if period, ok := p.Period(strings.TrimRight(join(words[:n]), ",.?!")); ok && !words[0].quoted {
			return period, n
		}
	}
	return Period{}, 0
}

// readScope reads words that say which links a report covers, or that say nothing. It returns how many it used.
func (c *Command) readScope(words []word) (int, error) {
	switch w := words[0]; {
	case w.userID != "":
		return 1, setOnce(&c.Scope.OwnerSlackID, w.userID, "owner")
	case w.isOneOf("tag tags tagged domain owner user"):
		return c.readScopeValue(words)
	case w.isOneOf("all everything everyone everyone's everybody everybody's"):
		if len(words) > 1 && words[1].isOneOf("time") {
			return 0, mistake("A report covers up to five years, as `5y` does.")
		}
		c.Scope.Everyone = true
	case w.isOneOf("my mine me own"):
		c.Scope.Mine = true
	case !w.isOneOf("link links for of on in with by from the owned did do does best most top clicked clicks"):
		return 0, nil
	}
	return 1, nil
}

func (c *Command) readScopeValue(words []word) (int, error) {
	name := words[0]
	if len(words) < 2 || words[1].text == "" {
		return 0, mistake("`%[1]s` needs a name, as in `%[1]s NAME`. Put one that has spaces in quotes.", name.bare())
	}
	value := Emoji(words[1].displayed())
	if !words[1].quoted {
		value = strings.TrimRight(value, ",?")
	}
	switch {
	case name.isOneOf("domain"):
		return 2, setOnce(&c.Domain, value, "domain")
	case !name.isOneOf("owner user"):
		return 2, setOnce(&c.Scope.Tag, value, "tag")
	case words[1].userID != "" || words[1].isOneOf("me"):
		return 1, nil
	}
	return 2, setOnce(&c.Scope.OwnerName, value, "owner")
}

func setOnce(field *string, value, name string) error {
	if *field != "" && *field != value {
		return mistake("That names more than one %s. Keep the one you mean.", name)
	}
	*field = value
	return nil
}

func (c Command) checkScope() error {
	s := c.Scope
	switch {
	case c.Link != "" && (s.Tag != "" || s.OwnerName != "" || s.OwnerSlackID != ""):
		return mistake("A report covers one link, or the links of a tag or an owner, and %s reads as a link. "+
			"Put a name that has spaces in quotes.", quote(c.Link))
	case s.OwnerName != "" && s.OwnerSlackID != "":
		return mistake("That names more than one owner. Keep the one you mean.")
	}
	return nil
}

// Links reads a text that only says which links a report covers, as a form has it.
func (p Parser) Links(text string) (Command, error) {
	c, err := p.report(Stats, split(text))
	if err == nil && c.Period != (Period{}) {
		err = mistake("Leave the period out. A digest covers the week or month that has just ended.")
	}
	return c, err
}
