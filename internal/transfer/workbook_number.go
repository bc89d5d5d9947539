package transfer

import (
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	// maxFormats and maxFormatBytes are about what Excel allows. A number in any further format is shown plainly.
	maxFormats     = 250
	maxFormatBytes = 1000
	secondsPerDay  = 24 * 60 * 60
	// lastDay is the day number of 31 December 9999.
	lastDay = 2958465
	// textFormat is the built-in format that keeps what is typed into a cell as text.
	textFormat = 49
)

// formatLiteral matches the parts of a number format that stand for no part of the number.
var formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]`)

// numberFormat is how a cell shows its number. The zero one shows it plainly.
type numberFormat struct {
	// builtIn is the number of a format that has no code in the file.
	builtIn int
	code    string
	// isTime is set for a date or a time of day, and hasClock if the time of day is shown.
	isTime, hasClock bool
}

func builtInFormat(id int) numberFormat {
	between := func(first, last int) bool { return first <= id && id <= last }
	if id == textFormat {
		return numberFormat{}
	}
	// Those from 27 to 36 and from 50 on are the formats of East Asian languages and Thai.
	hasClock := between(18, 22) || between(32, 35) || between(45, 47) || between(75, 80)
	isTime := hasClock || between(14, 17) || between(27, 36) || between(50, 58) || between(71, 81)
	return numberFormat{builtIn: id, isTime: isTime, hasClock: hasClock}
}

func customFormat(code string) numberFormat {
	if strings.EqualFold(code, "general") || code == "@" || len(code) > maxFormatBytes {
		return numberFormat{}
	}
	letters := formatLiteral.ReplaceAllString(strings.ToLower(code), "")
	return numberFormat{
		code: code, isTime: strings.ContainsAny(letters, "ymdhs"), hasClock: strings.ContainsAny(letters, "hs"),
	}
}

func (f numberFormat) style() *excelize.Style {
	if f.code != "" {
		return &excelize.Style{CustomNumFmt: &f.code}
	}
	return &excelize.Style{NumFmt: f.builtIn}
}

// numberFormats turns the numbers of a workbook's cells into text.
type numberFormats struct {
	byStyle      []numberFormat
	startsIn1904 bool
	// scratch is a workbook with one cell, in which excelize formats numbers, and scratchStyles are its styles.
	scratch       *excelize.File
	scratchStyles map[numberFormat]int
}

func (w *workbook) readStyles(ctx context.Context, part string) error {
	if part == "" {
		return nil
	}
	custom := map[string]numberFormat{}
	var list string
	return w.read(ctx, part, func(e *element) error {
		id := e.attribute("numFmtId")
		switch {
		case e.isEnd:
		case e.name == "numFmts", e.name == "cellXfs", e.name == "cellStyleXfs", e.name == "dxfs":
			list = e.name
		case e.name == "numFmt" && list == "numFmts":
			custom[id] = customFormat(e.attribute("formatCode"))
			return w.memory.add(ctx, entryBytes+len(id)+len(custom[id].code))
		case e.name == "xf" && list == "cellXfs":
			format, isCustom := custom[id]
			if !isCustom {
				number, _ := strconv.Atoi(id) // none is the plain format
				format = builtInFormat(number)
			}
			w.formats.byStyle = append(w.formats.byStyle, format)
			return w.memory.add(ctx, entryBytes)
		}
		return nil
	})
}

func (n *numberFormats) of(style int) numberFormat {
	if style < 0 || style >= len(n.byStyle) {
		return numberFormat{}
	}
	return n.byStyle[style]
}

// daysFrom1900 returns a cell's number as a workbook with the usual date system has it.
func (n *numberFormats) daysFrom1900(c *sheetCell) float64 {
	const daysBetweenSystems = 1462
	if n.startsIn1904 && n.of(c.Style).isTime && c.Number >= 1 {
		return c.Number + daysBetweenSystems
	}
	return c.Number
}

// asTime spells a date cell for parseTime. It is a whole day only if it neither has nor shows a time of day.
func (n *numberFormats) asTime(c *sheetCell) string {
	format, days := n.of(c.Style), n.daysFrom1900(c)
	if !format.isTime || days < 0 || days >= lastDay+1 {
		return c.Text
	}
	t := timeOfDays(days)
	switch {
	case days < 1:
		return t.Format(time.TimeOnly)
	case !format.hasClock && t.Equal(t.Truncate(24*time.Hour)):
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02 15:04:05.999999")
}

// asShown returns a number as its cell shows it, such as 007 for 7.
func (n *numberFormats) asShown(c *sheetCell) (text string) {
	format := n.of(c.Style)
	switch {
	case format == numberFormat{}:
		return c.Text
	case format.isTime && (format.builtIn == 14 || format.builtIn >= 22): // these look different in each country
		return n.asTime(c)
	}
	if n.scratch == nil {
		n.scratch, n.scratchStyles = excelize.NewFile(), map[numberFormat]int{}
	}
	style, known := n.scratchStyles[format]
	if !known && len(n.scratchStyles) < maxFormats {
		style, _ = n.scratch.NewStyle(format.style()) // a format that is refused gives the plain style
		n.scratchStyles[format] = style
	}
	// The format comes from the file, and one that trips the library must cost no more than the number's looks.
	defer func() {
		if recover() != nil || text == "" {
			text = c.Text
		}
	}()
	const sheet, cell = "Sheet1", "A1"
	if n.scratch.SetCellFloat(sheet, cell, n.daysFrom1900(c), -1, 64) == nil &&
		n.scratch.SetCellStyle(sheet, cell, cell, style) == nil {
		text, _ = n.scratch.GetCellValue(sheet, cell)
	}
	return strings.TrimSpace(text)
}

// plainNumber writes a whole number in full, and any other with the 15 digits that a spreadsheet keeps.
func plainNumber(number float64) string {
	if number == math.Trunc(number) && math.Abs(number) < 1e21 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strconv.FormatFloat(number, 'g', 15, 64)
}

// unixDay is the day number of 1 January 1970. Counting from it is right for days since March 1900.
const unixDay = 25569

// timeOfDays reads a day number to the microsecond, which excelize does not. What 15 digits cannot tell from a whole
// second is that second.
func timeOfDays(days float64) time.Time {
	whole, fraction := math.Modf(days)
	seconds := fraction * secondsPerDay
	if math.Abs(seconds-math.Round(seconds)) < days*secondsPerDay*2e-15 {
		seconds = math.Round(seconds)
	}
	midnight := time.Unix((int64(whole)-unixDay)*secondsPerDay, 0).UTC()
	return midnight.Add(time.Duration(math.Round(seconds*1e6)) * time.Microsecond)
}

// fitsDateCell reports whether timeOfDays gets t back from a date cell. Day numbers lose microseconds from 2079 on.
func fitsDateCell(t time.Time) bool {
	const nearSecond = 15 * time.Microsecond
	if t.Nanosecond() == 0 {
		return t.Year() > 1900 && t.Year() <= 9999
	}
	return t.Year() > 1900 && t.Year() < 2079 && t.Sub(t.Round(time.Second)).Abs() > nearSecond
}
