package web

import (
	"bytes"
	"strings"
	"time"
	"unicode"

	"linkfold/internal/budget"
	"linkfold/internal/stats"
	"linkfold/server/web/chart"
)

// csvFile is one entry of a report's menu of downloads.
type csvFile struct{ Label, Address string }

// CSVFiles lists a file for each chart and table that the page has.
func (v statsView) CSVFiles() []csvFile {
	var files []csvFile
	for _, table := range stats.Tables() {
		if table == stats.TopLinksTable && !v.OfMany || table == stats.DestinationsTable && len(v.Destinations) == 0 {
			continue
		}
		label := capitalize(strings.ReplaceAll(table.Name(), "-", " "))
		if table == stats.SeriesTable {
			label = "Clicks by " + v.Chart.Unit
		}
		files = append(files, csvFile{Label: label, Address: addressOf(v.path+"/csv/"+table.Name(), v.Scope, v.period)})
	}
	return files
}

// sendReportCSV answers with the table that the path names, for the period that the parameters ask for. subject goes
// into the file's name.
func (d *dashboard) sendReportCSV(r *request, subject string, read func(stats.Query) (stats.Report, error)) error {
	table, err := stats.ParseTable(r.PathValue("table"))
	if err != nil {
		return noSuchPage()
	}
	query, err := chart.ParsePeriod(r.URL.Query(), r.Now.In(r.Zone))
	if err != nil {
		return err
	}
	report, err := read(query.ForTable(table))
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := report.WriteCSV(&content, table); err != nil {
		return err
	}
	// The file stays in memory for as long as its reader takes.
	if err := budget.Charge(r.Context(), int64(content.Cap())); err != nil {
		return err
	}
	file := &download{w: r.w, name: csvFileName(subject, table, report), contentType: csvType}
	_, _ = content.WriteTo(file) // It fails only if the browser has left.
	return nil
}

// csvFileName keeps only the ASCII letters and digits of subject, which are safe in a header and on any disk.
func csvFileName(subject string, table stats.Table, report stats.Report) string {
	const maxSubjectWords = 8
	words := strings.FieldsFunc(subject, func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
	first, last := report.From.Format(time.DateOnly), report.To.Add(-time.Second).Format(time.DateOnly)
	words = append(words[:min(len(words), maxSubjectWords)], table.Name(), first, "to", last)
	return strings.ToLower(strings.Join(words, "-")) + ".csv"
}
