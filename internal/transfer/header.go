package transfer

import (
	"regexp"
	"slices"
	"strings"
)

// separators are tried in this order. The tab is first so that a table of one
// column, where all fit equally, keeps the commas in its URLs.
const separators = "\t,;|"

// header says how to read a table.
type header struct {
	line      int // 0 for a bare list of URLs
	separator rune
	columns   *columnMap
}

var webURL = regexp.MustCompile(`(?i)^\s*https?://\S`)

// bestHeader looks among a file's first lines for the one that names a destination and the most known columns, which
// passes over titles and export details above a table. bestScore counts those columns, and is 0 if there is no such
// line.
func bestHeader(preview []string, firstURL int) (best header, bestScore int) {
	for i, line := range preview {
		if best.hasRow(line) {
			break // a better header further down would pass over this row too
		}
		for _, separator := range separators {
			names := splitCells(line, separator)
			if slices.ContainsFunc(names, webURL.MatchString) {
				continue
			}
			m := newColumnMap(names)
			// Of two lines that do equally well, the one right above the data is the header and the other a title.
			score, closer := m.known, i+1 == firstURL && i+1 > best.line
			if m.has(destination) && (score > bestScore || score == bestScore && closer) {
				best, bestScore = header{i + 1, separator, m}, score
			}
		}
	}
	return best, bestScore
}

// findHeader decides from a file's first lines how its table is laid out.
func findHeader(preview []string) (header, error) {
	firstURL := slices.IndexFunc(preview, func(line string) bool { return strings.Contains(line, "://") })
	best, bestScore := bestHeader(preview, firstURL)
	above, found := headerAboveURLs(preview, firstURL)
	// A single word such as "Links" may be a title above a table, or stand within a bare list.
	isOneWord := bestScore > 0 && len(best.columns.names) == 1
	isInList := isOneWord && firstURL >= 0 && firstURL < best.line && isURLList(preview)
	// A first row with too many cells makes the whole line look like one column of destinations.
	if found && len(above.columns.names) == 1 && bestScore == 0 {
		named, err := headerWithoutDestination(preview)
		if err == nil && named.line == above.line {
			return named, nil
		}
	}
	switch {
	case found && (bestScore == 0 || isOneWord && len(above.columns.names) > 1):
		return above, nil
	case bestScore > 0 && !isInList:
		return best, nil
	case isURLList(preview):
		return header{separator: '\t', columns: newColumnMap([]string{"url"})}, nil
	default:
		return headerWithoutDestination(preview)
	}
}

// headerWithoutDestination finds a table that names links but not where they lead, which is enough for an update.
func headerWithoutDestination(preview []string) (header, error) {
	var best header
	for i, line := range preview {
		for _, separator := range separators {
			m := newColumnMap(splitCells(line, separator))
			if m.namesLinks() && (best.columns == nil || m.known > best.columns.known) {
				best = header{i + 1, separator, m}
			}
		}
	}
	if best.columns == nil {
		return best, noHeader(strings.Join(preview, "\n"))
	}
	return best, nil
}

// hasRow reports whether a line has a URL in the header's column of destinations.
func (h header) hasRow(line string) bool {
	if h.columns == nil {
		return false
	}
	cells, column := splitCells(line, h.separator), h.columns.columnOf[destination]
	return column < len(cells) && webURL.MatchString(cells[column])
}

// headerAboveURLs finds a table whose URL column has a name that we do not
// know, provided that its first row has a single URL.
func headerAboveURLs(preview []string, first int) (header, bool) {
	if first < 1 || isBlank(preview[first-1]) {
		return header{}, false
	}
	var best header
	for _, separator := range separators {
		names, cells := splitCells(preview[first-1], separator), splitCells(preview[first], separator)
		column := slices.IndexFunc(cells, webURL.MatchString)
		if len(names) != len(cells) || column < 0 || best.columns != nil && len(names) <= len(best.columns.names) {
			continue
		}
		m := newColumnMap(names)
		if slices.ContainsFunc(cells[column+1:max(column+1, m.ownColumns())], webURL.MatchString) {
			return header{}, false
		}
		if m.holdsField(column) {
			return header{}, false // known as something else, such as the short link
		}
		m.columnOf[destination] = column
		best = header{first, separator, m}
	}
	return best, best.columns != nil
}

// isURLList reports whether the lines are URLs alone. When every line has a
// separator they may be a table without a header, whose columns we cannot know.
func isURLList(preview []string) bool {
	filled := slices.DeleteFunc(slices.Clone(preview), isBlank)
	if len(filled) == 0 || !webURL.MatchString(filled[0]) {
		return false
	}
	return slices.ContainsFunc(filled, func(line string) bool {
		return webURL.MatchString(line) && !strings.ContainsAny(line, separators)
	})
}

func noHeader(text string) error {
	switch {
	case isBlank(text):
		return badFile("The file is empty.")
	case strings.ContainsRune(text, 0):
		return badFile(`The file is not UTF-8 text. Unpack an archive, or save a table as .xlsx or "CSV UTF-8".`)
	default:
		return badFile(`No column of destinations was found. A table needs a header that names one "url", ` +
			`and JSON must begin with { or [, with no comment or code fence above it.`)
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
