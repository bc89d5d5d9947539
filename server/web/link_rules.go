package web

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/utm"
)

type rulesPage struct {
	*request
	KnowsCountries bool
	Rows           []ruleRow
	Full           bool
	// LacksCampaign is set when the link has a UTM parameter that a rule's destination does not.
	LacksCampaign bool
}

// JustAdded reports whether a row is the blank one that was just asked for, which takes the focus.
func (p *rulesPage) JustAdded(row ruleRow) bool {
	return int(row) == len(p.Rows) && p.Form.valid() && !p.Form.Any(row.Name("url"))
}

// ruleRow is the number of a rule in the form, from 1.
type ruleRow int

// Name is the name of one of the row's fields.
func (n ruleRow) Name(part string) string { return fmt.Sprintf("%s%d", part, n) }

// typedRule is a rule as it stands in the form, mistakes included.
type typedRule struct{ url, system, language, country, weight string }

// fields maps the names of a row's fields, without the row's number, to the rule's values.
func (t *typedRule) fields() map[string]*string {
	return map[string]*string{
		"url": &t.url, "system": &t.system, "language": &t.language, "country": &t.country, "weight": &t.weight,
	}
}

func typedRules(f *form) []typedRule {
	var rules []typedRule
	for row := ruleRow(1); row <= link.MaxRules && f.values.Has(row.Name("url")); row++ {
		var rule typedRule
		for part, value := range rule.fields() {
			*value = f.text(row.Name(part))
		}
		rules = append(rules, rule)
	}
	return rules
}

// setTypedRules replaces the rows of the form.
func setTypedRules(f *form, rules []typedRule) {
	f.values = url.Values{"was": {f.Get("was")}, "carryCampaign": {f.Get("carryCampaign")}}
	for i, rule := range rules {
		for part, value := range rule.fields() {
			f.values.Set(ruleRow(i+1).Name(part), *value)
		}
	}
}

func storedRules(l *link.Link) []typedRule {
	typed := make([]typedRule, len(l.Rules))
	for i, rule := range l.Rules {
		typed[i] = typedRule{url: rule.URL, system: rule.System, language: rule.Language, country: rule.Country}
		if rule.Weight > 0 {
			typed[i].weight = strconv.Itoa(rule.Weight)
		}
	}
	return typed
}

// rulesHash stands for a list of rules in the field "was". Their order matters, so they change as one.
func rulesHash(rules []typedRule) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", rules)))
}

func (d *dashboard) showRules(r *request) error {
	f, l := r.Form, r.Link.Link
	if !r.Link.Manageable() {
		r.Tab = "rules"
		return d.render(r, "link-rules-list", "Rules · "+r.Link.Name(), r)
	}
	if !f.Any("was") {
		f.values.Set("was", rulesHash(storedRules(l)))
		setTypedRules(f, storedRules(l))
	}
	p := &rulesPage{request: r, KnowsCountries: d.KnowsCountries}
	for i, rule := range typedRules(f) {
		p.Rows = append(p.Rows, ruleRow(i+1))
		p.LacksCampaign = p.LacksCampaign || utm.CopyMissing(l.URL, rule.url) != rule.url
	}
	p.Full = len(p.Rows) == link.MaxRules
	return d.renderLinkTab(r, "rules", p)
}

// editRules adds, moves or removes a row of the form, by the button that was pressed, or else saves it.
func (d *dashboard) editRules(r *request) error {
	if err := r.Link.mayManage(); err != nil {
		return err
	}
	typed := typedRules(r.Form)
	pressed := func(button string) (index int, ok bool) {
		row, err := strconv.Atoi(r.Form.Get(button))
		return row - 1, err == nil && row >= 1 && row <= len(typed)
	}
	if i, ok := pressed("remove"); ok {
		typed = slices.Delete(typed, i, i+1)
	} else if i, ok := pressed("raise"); ok && i > 0 {
		typed[i-1], typed[i] = typed[i], typed[i-1]
	} else if r.Form.Any("add") {
		typed = append(typed, typedRule{})
	} else {
		return d.saveRules(r, slices.DeleteFunc(typed, func(t typedRule) bool { return t == typedRule{} }))
	}
	r.Form.unsaved = true
	setTypedRules(r.Form, typed)
	return d.showRules(r)
}

func (d *dashboard) saveRules(r *request, typed []typedRule) error {
	f, l := r.Form, r.Link.Link
	// If someone else has saved meanwhile, a form with no change of its own takes their rules. Any other is told.
	stored, was := storedRules(l), f.Get("was")
	if rulesHash(typed) == was {
		typed = stored
	}
	setTypedRules(f, typed)
	f.values.Set("was", rulesHash(stored))
	if was != "" && was != rulesHash(stored) && !slices.Equal(typed, stored) {
		f.Problem = rulesChangedMeanwhile(l.Rules)
	}
	patch := link.PatchOf(link.Draft{Rules: readRules(f, l)}, link.FieldRules)
	patch.IfVersion = &l.Version
	if !f.valid() {
		return errInvalidForm
	}
	if _, err := d.Links.Update(r.Context(), r.Actor, l.Key, patch); err != nil {
		return pointAtRule(f, err)
	}
	return r.redirect(r.Link.Path()+"/rules", "Saved the rules")
}

func readRules(f *form, l *link.Link) []link.Rule {
	var rules []link.Rule
	for i, typed := range typedRules(f) {
		rule := link.Rule{URL: typed.url, System: typed.system, Language: typed.language, Country: typed.country}
		if f.Any("carryCampaign") && rule.URL != "" {
			rule.URL = utm.CopyMissing(l.URL, rule.URL)
		}
		name := ruleRow(i + 1).Name("weight")
		f.values.Set(name, strings.TrimSuffix(typed.weight, "%"))
		if weight := f.positiveInt(name); weight != nil {
			rule.Weight = *weight
		}
		rules = append(rules, rule)
	}
	return rules
}

func rulesChangedMeanwhile(theirs []link.Rule) string {
	described := make([]string, len(theirs))
	for i, rule := range theirs {
		described[i] = fault.Quote(rule.String())
	}
	return "Someone changed the rules after you opened them, to: " + cmp.Or(strings.Join(described, "; "), "none") +
		". Nothing was saved: save again to put yours in their place."
}

// pointAtRule points a mistake that starts "Rule 2:" at that row: at its destination, or else at the row as a whole.
func pointAtRule(f *form, err error) error {
	mistake := fault.From(err)
	if mistake == nil {
		return err
	}
	var row ruleRow
	if n, _ := fmt.Sscanf(mistake.Message, "Rule %d:", &row); n == 0 {
		return err
	}
	field := row.Name("rule")
	if mistake.Code == fault.InvalidURL {
		field = row.Name("url")
	}
	f.declare(field)
	_, message, _ := strings.Cut(mistake.Message, ": ")
	return fault.New(mistake.Code, field, "%s", message)
}
