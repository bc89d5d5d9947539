package web

import (
	"cmp"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"linkfold/internal/stats"
	"linkfold/server/web/chart"
)

// visibleBars is how much of a breakdown shows before it is unfolded.
const visibleBars = 6

// breakdown is a card that shows clicks by one property, such as the country.
type breakdown struct {
	Title, Icon string
	// Width is a class of charts.css.
	Width           string
	Visible, Folded []chart.Bar
}

// Breakdowns lists the cards below the chart.
func (v statsView) Breakdowns() []breakdown {
	if v.Clicks == 0 {
		return nil
	}
	var list []breakdown
	add := func(title, icon, width string, counts []stats.NameCount, label func(string) string) {
		bars := chart.Bars(counts, v.Clicks, label)
		visible := min(len(bars), visibleBars)
		list = append(list, breakdown{title, icon, width, bars[:visible], bars[visible:]})
	}
	if len(v.Destinations) > 0 {
		label := func(name string) string { return barLabel(displayURL(name)) }
		add("Destinations", "split", "whole", v.Destinations, label)
	}
	add("Referrers", "leads", "", v.Referrers, barLabel)
	add("Countries", "globe", "", v.Countries, countryLabel)
	add("Devices", "phone", "third", v.Devices, capitalize)
	add("Browsers", "window", "third", v.Browsers, barLabel)
	add("Systems", "screen", "third", v.Systems, barLabel)
	return list
}

// barLabel capitalizes the words that stand in for a name, and leaves real names such as hosts and "iOS" alone.
func barLabel(name string) string {
	switch name {
	case "direct", "unknown", "other", stats.WithoutRules:
		return capitalize(name)
	}
	return name
}

func countryLabel(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return barLabel(code)
	}
	return cmp.Or(display.English.Regions().Name(region), code)
}
