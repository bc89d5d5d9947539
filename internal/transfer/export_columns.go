package transfer

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"linkfold/internal/link"
)

// exportColumn is a column of the exports that are tables.
type exportColumn struct {
	sheetColumn
	kind columnKind
	// text is the cell as CSV has it.
	text func(*link.Link) string
}

// columnKind is the type that a column's cells have in a workbook.
type columnKind int

const (
	textColumn columnKind = iota
	countColumn
	flagColumn
	timeColumn
)

func exportColumns() []exportColumn {
	columns := []exportColumn{
		columnOfAddresses("shortUrl", 32, func(l *link.Link) string { return l.ShortURL }),
		columnOfAddresses("url", 58, func(l *link.Link) string { return l.URL }),
		columnOfAddresses("domain", 18, func(l *link.Link) string { return l.Domain }),
		columnOfText("code", 16, func(l *link.Link) string { return l.Code }),
		columnOfFlags("isAlias", func(l *link.Link) bool { return l.IsAlias }),
		columnOfText("title", 36, func(l *link.Link) string { return l.Title }),
		columnOfText("tags", 22, func(l *link.Link) string { return formatList(l.Tags) }),
		columnOfText("status", 12, func(l *link.Link) string { return string(l.Status) }),
		columnOfText("owner", 16, func(l *link.Link) string { return l.Owner.Name }),
		columnOfTimes("createdAt", func(l *link.Link) time.Time { return l.CreatedAt }),
		columnOfTimes("activeFrom", func(l *link.Link) time.Time { return l.ActiveFrom }),
		columnOfTimes("expiresAt", func(l *link.Link) time.Time { return l.ExpiresAt }),
		columnOfTimes("archivedAt", func(l *link.Link) time.Time { return l.ArchivedAt }),
		columnOfCounts("maxClicks", func(l *link.Link) string { return ifLimited(l, l.MaxClicks) }),
		columnOfCounts("spentClicks", func(l *link.Link) string { return ifLimited(l, l.Spent) }),
		columnOfCounts("clicks", func(l *link.Link) string { return strconv.FormatInt(l.Clicks, 10) }),
		columnOfCounts("botClicks", func(l *link.Link) string { return strconv.FormatInt(l.BotClicks, 10) }),
		columnOfFlags("hasPassword", (*link.Link).HasPassword),
		columnOfFlags("forwardQuery", func(l *link.Link) bool { return l.ForwardQuery }),
		columnOfFlags("permanent", func(l *link.Link) bool { return l.Permanent }),
		columnOfFlags("takenDown", func(l *link.Link) bool { return l.TakenDown }),
		columnOfText("rules", 20, formatRules),
		columnOfText("sharing", 12, func(l *link.Link) string { return l.Sharing.String() }),
		columnOfFlags("ignoresHyphens", func(l *link.Link) bool { return l.IgnoresHyphens }),
	}
	// Further switches follow, so that none of those columns moves under a spreadsheet or a script.
	for _, sw := range allSwitches {
		name := string(sw.Field)
		if !slices.ContainsFunc(columns, func(c exportColumn) bool { return c.name == name }) {
			text := func(l *link.Link) string { return sw.Text(l.Switches) }
			columns = append(columns, exportColumn{sheetColumn{name: name}, flagColumn, text})
		}
	}
	return append(columns, columnOfCounts("version", func(l *link.Link) string { return strconv.Itoa(l.Version) }))
}

// columnOfAddresses is text that no spreadsheet mistakes for anything else, so people can still use formulas in it.
func columnOfAddresses(name string, width int, text func(*link.Link) string) exportColumn {
	return exportColumn{sheetColumn{name: name, width: width}, textColumn, text}
}

func columnOfText(name string, width int, text func(*link.Link) string) exportColumn {
	return exportColumn{sheetColumn{name: name, width: width, keepsText: true}, textColumn, text}
}

func columnOfCounts(name string, digits func(*link.Link) string) exportColumn {
	return exportColumn{sheetColumn{name: name, width: len("1000000000")}, countColumn, digits}
}

func columnOfFlags(name string, isOn func(*link.Link) bool) exportColumn {
	text := func(l *link.Link) string { return strconv.FormatBool(isOn(l)) }
	return exportColumn{sheetColumn{name: name}, flagColumn, text}
}

func columnOfTimes(name string, at func(*link.Link) time.Time) exportColumn {
	text := func(l *link.Link) string { return formatTime(at(l)) }
	return exportColumn{sheetColumn{name: name, width: len(time.DateTime)}, timeColumn, text}
}

func ifLimited(l *link.Link, count int) string {
	if l.MaxClicks == 0 {
		return ""
	}
	return strconv.Itoa(count)
}

func formatRules(l *link.Link) string {
	if len(l.Rules) == 0 {
		return ""
	}
	rules, _ := json.Marshal(l.Rules) // texts and numbers always encode
	return string(rules)
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
