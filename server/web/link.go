package web

import (
	"net/url"
	"strings"

	"linkfold/internal/link"
	"linkfold/internal/qr"
)

// linkView is a link with what templates need to show it.
type linkView struct {
	*link.Link
	Page *request
}

// View returns a link as the request's page shows it.
func (r *request) View(l *link.Link) linkView { return linkView{Link: l, Page: r} }

const linksPath = "/-/links/"

// Name is the short link without its scheme, and unescaped.
func (l linkView) Name() string { return l.Domain + "/" + l.Code }

// QR is the address of the QR code on the host that serves the page, as the content policy demands.
func (l linkView) QR(extension string) string {
	query := url.Values{"domain": {l.Domain}, "size": {"1024"}}
	return (&url.URL{Path: "/-/qr/" + l.Code + "." + extension, RawQuery: query.Encode()}).String()
}

// FileName is the name under which to save the QR code.
func (l linkView) FileName(extension string) string { return qr.FileName(l.Link) + "." + extension }

// Avatar stands for the destination's site, or for the link itself if the destination is hidden.
func (l linkView) Avatar() avatar {
	if l.DestinationHidden {
		return nameAvatar(l.Code)
	}
	return siteAvatar(l.URL)
}

// tagView is a tag, with the address of the links that carry it.
type tagView struct{ Name, Address string }

// Tag returns one of the link's tags. It leads to the list in which the viewer finds this link.
func (l linkView) Tag(name string) tagView {
	list := home
	if l.OfColleague() || l.Page.fromDirectory() {
		list = teamPath
	}
	return tagView{Name: name, Address: list + "?tag=" + url.QueryEscape(name)}
}

// Ended reports whether the link can be restored.
func (l linkView) Ended() bool { return l.Status == link.Expired || l.Status == link.Archived }

// Expired reports whether the expiry has passed, whether or not the link has been archived since.
func (l linkView) Expired() bool { return !l.ExpiresAt.IsZero() && !l.Page.Now.Before(l.ExpiresAt) }

// FirstTags is as many tags as a row has room for.
func (l linkView) FirstTags() []string { return l.Tags[:min(len(l.Tags), 2)] }

// OtherTags is the tags that FirstTags leaves out.
func (l linkView) OtherTags() []string { return l.Tags[len(l.FirstTags()):] }

// renderLinkTab renders the page of r.Link whose path ends in tab.
func (d *dashboard) renderLinkTab(r *request, tab string, data any) error {
	r.Tab = tab
	return d.render(r, "link-"+tab, capitalize(tab)+" · "+r.Link.Name(), data)
}

// withLink sets r.Link to the link that the path names, and calls h.
func (d *dashboard) withLink(h handler) handler {
	return func(r *request) error {
		id, _, _ := strings.Cut(r.PathValue("id"), positionSeparator)
		l, err := d.linkByID(r, id)
		if err != nil {
			return err
		}
		r.Link = r.View(l)
		return h(r)
	}
}

func (d *dashboard) linkByID(r *request, id string) (*link.Link, error) {
	key, err := link.ParseID(id)
	if err != nil {
		return nil, err
	}
	return d.Links.Get(r.Context(), r.Actor, key)
}

func (d *dashboard) archiveLink(r *request) error {
	_, err := d.Links.Archive(r.Context(), r.Actor, r.Link.Key)
	return r.finish(err, dashboardPathOr(r.Form.Get("back"), r.Link.Path()), "Archived /"+r.Link.Code)
}

func (d *dashboard) takeDownLink(r *request) error {
	_, err := d.Links.TakeDown(r.Context(), r.Actor, r.Link.Key)
	return r.finish(err, r.Link.Path(), "Took down /"+r.Link.Code)
}

func (d *dashboard) deleteLink(r *request) error {
	err := d.Links.Delete(r.Context(), r.Actor, r.Link.Key)
	return r.finish(err, r.ListAddress(), "Deleted /"+r.Link.Code)
}

// restoreLink needs no fields, and shows its form only when the link cannot come back as it is.
func (d *dashboard) restoreLink(r *request) error {
	f := r.Form
	f.declare("expiresAt", "maxClicks")
	renewal := link.Draft{ExpiresAt: f.dateTime("expiresAt", r.Zone), MaxClicks: f.positiveInt("maxClicks")}
	if !f.valid() {
		return errInvalidForm
	}
	_, err := d.Links.Restore(r.Context(), r.Actor, r.Link.Key, link.PatchOf(renewal))
	return r.finish(err, dashboardPathOr(f.Get("back"), r.Link.Path()), "Restored /"+r.Link.Code)
}

func (d *dashboard) showRestore(r *request) error {
	if err := r.Link.mayManage(); err != nil {
		return err
	}
	return d.renderLinkTab(r, "restore", r)
}
