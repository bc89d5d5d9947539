package web

import (
	"errors"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

const newLinkPath = "/-/links/new"

type newLinkPage struct {
	*request
	Domains []string
	// DefaultSharing says how the link is shared if the person does not choose.
	DefaultSharing string
	// Holder is the link that has the alias which was refused, if the person may see it.
	Holder *link.Link
	// Reclaimable is set when the alias was refused, but is the person's to take up again.
	Reclaimable bool
}

// ReclaimValue is the value of the button that takes up the form's alias again.
func (p *newLinkPage) ReclaimValue() string { return aliasOnDomain(p.Form) }

// aliasOnDomain names the alias that the form asks for.
func aliasOnDomain(f *form) string { return f.Get("domain") + "/" + f.text("alias") }

func (d *dashboard) showNewLink(r *request) error { return d.renderNewLink(&newLinkPage{request: r}) }

func (d *dashboard) renderNewLink(p *newLinkPage) (err error) {
	r := p.request
	if err := r.Actor.MayWrite(); err != nil {
		return err
	}
	p.Domains, err = d.domainChoices(r)
	if err != nil {
		return err
	}
	p.DefaultSharing = describeDefaultSharing(d.Domains.All())
	r.Form.setDefaults(nonEmptyValues(r.URL.Query(), []string{"url", "alias", "domain", "sharing"}))
	r.Form.declare("url", "sharing")
	return d.render(r, "link-new", "New link", p)
}

func (d *dashboard) createLink(r *request) error {
	f := r.Form
	draft := readOptions(f, r.Zone, "")
	draft.Alias = f.text("alias")
	draft.Domain = f.Get("domain")
	draft.ForceNew = f.Any("forceNew")
	// The button asks for the alias that it showed, and not for another that was typed since.
	draft.ReclaimAlias = f.Get("reclaimAlias") == aliasOnDomain(f)
	if !f.valid() {
		return errInvalidForm
	}
	err := d.create(r, draft)
	if fault.Is(err, fault.AliasTaken) && f.addMistakes(err) {
		return d.showTaken(r, draft, errors.Is(err, link.ErrReclaimable))
	}
	return err
}

// showTaken shows the form again, with a way to the link that has the alias, or to take the alias up again.
func (d *dashboard) showTaken(r *request, draft link.Draft, reclaimable bool) error {
	holder, err := d.Links.Find(r.Context(), r.Actor, draft.Alias, draft.Domain)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	return d.renderNewLink(&newLinkPage{request: r, Holder: holder, Reclaimable: reclaimable})
}
