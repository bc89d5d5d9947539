package transfer

import (
	"regexp"
	"slices"
	"strings"

	"linkfold/internal/utm"
)

// anyUTMName matches a name that is written as a parameter. Others, such as "UTM link", may be about anything.
var anyUTMName = regexp.MustCompile(`^utm_[a-z0-9_]+$`)

// utmColumn is a column whose cells go into the destination.
type utmColumn struct {
	column    int
	parameter string
}

// findUTMColumns takes the standard parameters in any spelling, and any other whose name starts with "utm_".
func (m *columnMap) findUTMColumns() []utmColumn {
	var found []utmColumn
	for column, plain := range m.plainNames {
		if !strings.HasPrefix(plain, "utm") {
			continue
		}
		parameter := strings.ToLower(strings.TrimSpace(m.names[column]))
		further := []string{"utm_id", "utm_source_platform", "utm_creative_format", "utm_marketing_tactic"}
		for _, standard := range append(utm.Names(), further...) {
			if plainName(standard) == plain {
				parameter = standard
			}
		}
		// As for any field, the first of two columns counts, and the second is reported as not used.
		isRepeated := slices.ContainsFunc(found, func(c utmColumn) bool { return c.parameter == parameter })
		if anyUTMName.MatchString(parameter) && !isRepeated {
			found = append(found, utmColumn{column, parameter})
		}
	}
	return found
}

// utmParameters returns the row's filled UTM cells.
func (p *parsedRow) utmParameters() []utm.Parameter {
	var parameters []utm.Parameter
	for _, c := range p.columns.utmColumns {
		// A column such as "utm_link" may be the one with the destinations.
		if value := p.textAt(c.column); value != "" && !p.columns.holdsField(c.column) {
			parameters = append(parameters, utm.Parameter{Name: c.parameter, Value: value})
		}
	}
	return parameters
}
