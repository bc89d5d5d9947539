package web

import "linkfold/internal/link"

const blockedPath = "/-/blocked"

type blockedPage struct {
	page
	Search *form
	Hosts  []link.BlockedHost
	Pager  pager
}

func (d *dashboard) showBlocked(r *request) error {
	hosts, err := d.Links.BlockedHosts(r.Context(), r.actor)
	if err != nil {
		return err
	}
	p := &blockedPage{page: page{Title: "Blocked hosts", Section: "blocked", Form: r.form}, Search: newForm(r.URL.Query())}
	p.Hosts, p.Pager = narrow(r, hosts, func(b link.BlockedHost) string { return b.Host + " " + b.Reason })
	return d.render(r, "blocked", p)
}

func (d *dashboard) blockHost(r *request) error {
	return r.form.submit(func() error {
		blocked, err := d.Links.BlockHost(r.Context(), r.actor, r.form.text("host"), r.form.text("reason"))
		if err != nil {
			return err
		}
		return r.redirect(blockedPath, "Blocked "+blocked.Host)
	}, func() error { return d.showBlocked(r) })
}

func (d *dashboard) unblockHost(r *request) error {
	if err := d.Links.UnblockHost(r.Context(), r.actor, r.form.text("host")); err != nil {
		return err
	}
	return r.redirect(blockedPath, "Unblocked "+brief(r.form.text("host")))
}
