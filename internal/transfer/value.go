package transfer

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkfold/internal/sharing"
)

var (
	errNotCount       = errors.New("is not a whole number of 0 or more")
	errAmbiguousCount = errors.New("could have decimals or thousands; write it with digits alone")
	errNotFlag        = errors.New("is neither true nor false")
	errNotRules       = errors.New("is not a JSON list of routing rules")
	errNotStatus      = errors.New("is not a status such as active or archived")
	errNotSharing     = errors.New("is not private, team or team edit")
	errNotList        = errors.New("is not a list of names")

	groupedCount   = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+(\.00?)?|([. '’]\d{3})+(,00?)?)$`)
	ambiguousCount = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
	zeroDecimals   = regexp.MustCompile(`[.,]00?$`)
)

// isNothing reports whether a cell says that it has no number, date or flag.
func isNothing(text string) bool {
	switch strings.ToLower(text) {
	case "", "never", "0000-00-00 00:00:00", "0001-01-01t00:00:00z":
		return true
	}
	return isPlaceholder(text)
}

// isPlaceholder reports whether text is what people and databases write in a cell that they leave empty.
func isPlaceholder(text string) bool {
	switch strings.ToLower(text) {
	case "-", "–", "—", "n/a", "na", "null", "none", `\n`:
		return true
	}
	return false
}

// parseCount reads a count as spreadsheets of any country write one. Being
// whole, 1.200 can only be twelve hundred.
func parseCount(text string) (int64, error) {
	if ambiguousCount.MatchString(text) {
		return 0, errAmbiguousCount
	}
	if groupedCount.MatchString(text) {
		text = strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, zeroDecimals.ReplaceAllString(text, ""))
	}
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || n < 0 || n > 1<<53 || n != math.Trunc(n) {
		return 0, errNotCount
	}
	return int64(n), nil
}

// parseFlag also reads the words that spreadsheets in other languages save for TRUE and FALSE.
func parseFlag(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "t", "1", "on", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return true, nil
	case "false", "no", "n", "f", "0", "off", "falsch", "faux", "falso", "onwaar":
		return false, nil
	}
	return false, errNotFlag
}

// parseSharing reads a level of sharing as an export names it, or as people do.
func parseSharing(text string) (*sharing.Level, error) {
	if level, known := sharing.Parse(text); known {
		return &level, nil
	}
	isShared, notFlag := parseFlag(text)
	switch word := plainName(text); {
	case slices.Contains([]string{"edit", "editable", "canedit", "teamcanedit", "teameditable", "write"}, word):
		return new(sharing.TeamEdit), nil
	case isShared, slices.Contains([]string{
		"view", "viewonly", "canview", "teamcanview", "read", "readonly", "visible", "shared", "everyone", "everybody",
		"all", "public",
	}, word):
		return new(sharing.TeamView), nil
	case notFlag == nil, isPlaceholder(text), slices.Contains([]string{
		"me", "onlyme", "justme", "personal", "nobody", "noone", "never", "notshared", "unshared",
	}, word):
		return new(sharing.Private), nil
	}
	return nil, errNotSharing
}

// listSeparators divide the names in a cell.
const listSeparators = ",|;\n"

// parseList reads "a, b", "a|b", ["a","b"] or [{"name":"a"}].
func parseList(text string) ([]string, error) {
	var names []string
	if !strings.HasPrefix(text, "[") || !json.Valid([]byte(text)) {
		isSeparator := func(r rune) bool { return strings.ContainsRune(listSeparators, r) }
		for name := range strings.FieldsFuncSeq(text, isSeparator) {
			if !isBlank(name) {
				names = append(names, strings.TrimSpace(name))
			}
		}
		return names, nil
	}
	if json.Unmarshal([]byte(text), &names) == nil {
		return names, nil
	}
	var named []struct{ Name string }
	if json.Unmarshal([]byte(text), &named) != nil {
		return nil, errNotList
	}
	names = names[:0]
	for _, item := range named {
		names = append(names, item.Name)
	}
	return names, nil
}

// formatList writes names so that parseList reads the same ones.
func formatList(names []string) string {
	joined := strings.Join(names, "")
	if !strings.ContainsAny(joined, listSeparators) && !strings.HasPrefix(joined, "[") {
		return strings.Join(names, ", ")
	}
	encoded, _ := json.Marshal(names) // strings always encode
	return string(encoded)
}
