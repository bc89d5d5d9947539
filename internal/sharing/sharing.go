// Package sharing names how far a link is open to its owner's colleagues.
package sharing

import (
	"strings"
	"unicode"
)

// Level is how far a link is shared. Its number is stored.
type Level int8

// The levels, from least to most.
const (
	// Private links are for their owner, editors and admins.
	Private Level = iota
	// TeamView lets every member find the link, and see its destination, owner and counts.
	TeamView
	// TeamEdit also lets every member change its destination, title and tags.
	TeamEdit
)

// Levels lists the levels, from least to most.
func Levels() []Level { return []Level{Private, TeamView, TeamEdit} }

// IsShared reports whether the team can see the link.
func (l Level) IsShared() bool { return l != Private }

// String is the level's name in the API, in a history and in an export.
func (l Level) String() string {
	switch l {
	case TeamView:
		return "TEAM_VIEW"
	case TeamEdit:
		return "TEAM_EDIT"
	default:
		return "PRIVATE"
	}
}

// Label names the level for people.
func (l Level) Label() string {
	switch l {
	case TeamView:
		return "The team can view"
	case TeamEdit:
		return "The team can edit"
	default:
		return "Private"
	}
}

// Parse reads a level's String or Label, or the word "team", in any letter case and with any separators.
func Parse(text string) (Level, bool) {
	typed := lettersOf(text)
	if typed == "team" {
		return TeamView, true
	}
	for _, level := range Levels() {
		if typed == lettersOf(level.String()) || typed == lettersOf(level.Label()) {
			return level, true
		}
	}
	return Private, false
}

func lettersOf(text string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, isSeparator), ""))
}
