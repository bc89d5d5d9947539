package transfer

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/text"
)

func (p *parsedRow) text(f field) string {
	return p.textAt(p.columns.columnOf[f])
}

func (p *parsedRow) textAt(column int) string {
	if column < 0 || column >= len(p.cells) {
		return ""
	}
	cell := strings.TrimSpace(p.cells[column])
	if p.columns.isTable && p.columns.product == fromLinkfold {
		return text.UnescapeFormula(cell)
	}
	return cell
}

// value is text for a number, date or flag: in plain digits and spaces, and empty if it says "none".
func (p *parsedRow) value(f field) string {
	text := p.text(f)
	if text == "" || isNothing(text) {
		return ""
	}
	return norm.NFKC.String(text)
}

// check keeps the row's first mistake. It takes an error that completes a sentence about the field's value.
func (p *parsedRow) check(f field, err error) {
	if err != nil && p.mistake == "" {
		p.mistake = fmt.Sprintf("%s %v.", p.describeCell(f), err)
	}
}

// describeCell quotes a field's cell and names its column.
func (p *parsedRow) describeCell(f field) string {
	name := strings.TrimSpace(p.columns.names[p.columns.columnOf[f]])
	return fault.Quote(p.text(f)) + " in the column " + fault.Quote(name)
}

// parsed returns the zero value for an empty cell.
func parsed[T any](p *parsedRow, f field, parse func(string) (T, error)) (value T) {
	if text := p.value(f); text != "" {
		var err error
		value, err = parse(text)
		p.check(f, err)
	}
	return value
}

func (p *parsedRow) count(f field) int64 { return parsed(p, f, parseCount) }

func (p *parsedRow) flag(f field) bool { return parsed(p, f, parseFlag) }

func (p *parsedRow) list(f field) []string {
	names, err := parseList(p.text(f))
	p.check(f, err)
	return names
}

// time takes a date alone for that day's start, but as an expiry for its last second.
func (p *parsedRow) time(f field) *time.Time {
	return parsed(p, f, func(text string) (*time.Time, error) {
		t, err := parseTime(text, p.order)
		if t.wholeDay && f == expiresAt {
			t.Time = t.Add(24*time.Hour - time.Second)
		}
		if err == nil && !t.hasOffset && !p.columns.isInUTC(f) {
			p.hasLocalTime = true
			t.Time, err = t.in(p.zone)
		}
		return &t.Time, err
	})
}

// rules reads the routing rules of a Linkfold export.
func (p *parsedRow) rules() []link.Rule {
	var list []link.Rule
	text := p.text(rules)
	if text != "" && json.Unmarshal([]byte(text), &list) != nil {
		p.check(rules, errNotRules)
	}
	return list
}

// sharing returns nil for an empty cell. One that says "none" makes the link private, whatever its domain's default.
func (p *parsedRow) sharing() *sharing.Level {
	text := p.text(sharedWith)
	if text == "" {
		return nil
	}
	level, err := parseSharing(text)
	p.check(sharedWith, err)
	return level
}

// switches returns defaults, changed by each switch that the row has a value for.
func (p *parsedRow) switches(defaults link.Switches) link.Switches {
	for i, sw := range allSwitches {
		f := firstSwitch + field(i)
		if p.value(f) != "" {
			sw.Set(&defaults, strconv.FormatBool(p.flag(f)))
		}
	}
	return defaults
}
