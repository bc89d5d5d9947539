package stats

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/text"
)

// Table names one chart or table of a report.
type Table string

// The tables.
const (
	SummaryTable      Table = "SUMMARY"
	SeriesTable       Table = "SERIES"
	TopLinksTable     Table = "TOP_LINKS"
	ReferrersTable    Table = "REFERRERS"
	BrowsersTable     Table = "BROWSERS"
	SystemsTable      Table = "SYSTEMS"
	DevicesTable      Table = "DEVICES"
	CountriesTable    Table = "COUNTRIES"
	DestinationsTable Table = "DESTINATIONS"
)

// Tables lists the tables.
func Tables() []Table {
	return []Table{
		SummaryTable, SeriesTable, TopLinksTable,
		ReferrersTable, BrowsersTable, SystemsTable, DevicesTable, CountriesTable, DestinationsTable,
	}
}

// Name is the table's name in an address or a file's name, such as top-links.
func (t Table) Name() string { return strings.ReplaceAll(strings.ToLower(string(t)), "_", "-") }

// ParseTable returns the table with a Name.
func ParseTable(name string) (Table, error) {
	i := slices.IndexFunc(Tables(), func(t Table) bool { return t.Name() == name })
	if i < 0 {
		return "", fault.Invalid("table", "%s is not a table of a report.", fault.Quote(name))
	}
	return Tables()[i], nil
}

// ForTable returns the query for q's range that reads all that a table shows, and no more.
func (q Query) ForTable(t Table) Query {
	q.SeriesOnly = t == SummaryTable || t == SeriesTable || t == TopLinksTable
	q.SkipVisitors = t != SummaryTable
	q.Compare = t == SummaryTable || t == TopLinksTable
	q.TopLinks = 0
	if t == TopLinksTable {
		q.TopLinks = MaxTopLinks
	}
	return q
}

// WriteCSV writes one table of a report, with a byte-order mark so that Excel reads it as UTF-8. Times are in the
// report's zone, a figure that is not known is an empty cell, and no text can run as a formula.
func (r Report) WriteCSV(w io.Writer, t Table) error {
	rows := r.rows(t)
	if rows == nil {
		return fault.Invalid("table", "%s is not a table of a report.", fault.Quote(string(t)))
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.EscapeFormula(cell)
		}
	}
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (r Report) rows(t Table) [][]string {
	switch t {
	case SummaryTable:
		return r.summaryRows()
	case SeriesTable:
		return r.seriesRows()
	case TopLinksTable:
		return r.topLinkRows()
	case ReferrersTable:
		return breakdownRows("referrer", r.Referrers)
	case BrowsersTable:
		return breakdownRows("browser", r.Browsers)
	case SystemsTable:
		return breakdownRows("system", r.Systems)
	case DevicesTable:
		return breakdownRows("device", r.Devices)
	case CountriesTable:
		return breakdownRows("country", r.Countries)
	case DestinationsTable:
		return breakdownRows("destination", r.Destinations)
	}
	return nil
}

func (r Report) summaryRows() [][]string {
	rows := [][]string{
		{"range", "from", "to", "time_zone", "clicks", "visitors", "scans", "bot_clicks", "note"},
		r.summaryRow("current"),
	}
	if r.Previous != nil {
		rows = append(rows, r.Previous.summaryRow("previous"))
	}
	return rows
}

func (r Report) summaryRow(name string) []string {
	var notes []string
	if since := r.ClickCoverage.Since; !since.IsZero() {
		notes = append(notes, "Clicks before "+timeCell(since)+" are not known.")
	}
	if since := r.DetailCoverage.Since; !since.IsZero() {
		notes = append(notes, "Visitors, scans and bots before "+timeCell(since)+" are not known.")
	}
	return []string{
		name, timeCell(r.From), timeCell(r.To), r.From.Location().String(), figureCell(r.Clicks, r.ClickCoverage),
		figureCell(r.Visitors, r.DetailCoverage), figureCell(r.Scans, r.DetailCoverage),
		figureCell(r.BotClicks, r.DetailCoverage), strings.Join(notes, " "),
	}
}

func (r Report) seriesRows() [][]string {
	rows := [][]string{{"start", "clicks"}}
	for i, point := range r.Series {
		clicks := ""
		if r.KnowsPoint(i) {
			clicks = strconv.FormatInt(point.Clicks, 10)
		}
		rows = append(rows, []string{timeCell(point.Start), clicks})
	}
	return rows
}

func (r Report) topLinkRows() [][]string {
	rows := [][]string{{"short_url", "title", "url", "clicks", "previous_clicks"}}
	for _, top := range r.TopLinks {
		previous := ""
		if r.Previous != nil {
			previous = figureCell(top.PreviousClicks, r.Previous.ClickCoverage)
		}
		rows = append(rows, []string{
			top.Link.ShortURL, top.Link.Title, top.Link.URL, strconv.FormatInt(top.Clicks, 10), previous,
		})
	}
	return rows
}

func breakdownRows(heading string, counts []NameCount) [][]string {
	rows := [][]string{{heading, "clicks"}}
	for _, count := range counts {
		rows = append(rows, []string{count.Name, strconv.FormatInt(count.Clicks, 10)})
	}
	return rows
}

// timeCell has no offset, since spreadsheets take a time with one for text.
func timeCell(t time.Time) string { return t.Format("2006-01-02 15:04") }

func figureCell(figure int64, coverage Coverage) string {
	if coverage.IsUnknown() {
		return ""
	}
	return strconv.FormatInt(figure, 10)
}
