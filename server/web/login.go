package web

import (
	"net/url"
	"strings"

	"linkfold/internal/fault"
)

type loginPage struct {
	page
	SSO bool
	// Invited is whom the one-time link in the address would sign in.
	Invited string
}

// showLogin only looks at a one-time token, since crawlers and link previews fetch the address too.
func (d *dashboard) showLogin(r *request) error {
	f := newForm(r.URL.Query())
	f.values.Del("key")
	if f.Get("token") == "" {
		return d.renderLogin(r, f, "")
	}
	invited, err := d.Accounts.LoginTokenActor(r.Context(), f.Get("token"))
	if err != nil {
		return d.refuseLogin(r, f, err)
	}
	return d.renderLogin(r, f, invited.User.Name)
}

func (d *dashboard) signIn(r *request) error {
	f := r.form
	var (
		session string
		err     error
	)
	switch {
	case d.secure() && strings.HasPrefix(r.Header.Get("Origin"), "http:"):
		// The browser would drop the cookie, and come back here without a word.
		err = fault.New(fault.Forbidden, "", "Sign in over HTTPS, at %s%s.", d.Links.BaseURL(), loginPath)
	case f.Get("token") != "":
		session, err = d.Accounts.RedeemLoginToken(r.Context(), f.Get("token"))
	default:
		session, err = d.Accounts.SignIn(r.Context(), f.Get("key"))
	}
	if err != nil {
		return d.refuseLogin(r, f, err)
	}
	return d.enter(r, session, f.Get("next"))
}

func (d *dashboard) beginSSO(r *request) error {
	if err := d.SSO.Begin(r.w, r.Request, r.URL.Query().Get("next")); err != nil {
		return d.refuseLogin(r, newForm(url.Values{"next": r.URL.Query()["next"]}), err)
	}
	return nil
}

func (d *dashboard) finishSSO(r *request) error {
	actor, next, err := d.SSO.Finish(r.w, r.Request)
	if err != nil {
		return d.refuseLogin(r, newForm(url.Values{"next": {next}}), err)
	}
	session, err := d.Accounts.OpenSession(r.Context(), actor)
	if err != nil {
		return err
	}
	return d.enter(r, session, next)
}

// refuseLogin shows the form again with the reason, and without the key.
func (d *dashboard) refuseLogin(r *request, f *form, err error) error {
	reason := fault.From(err)
	if reason == nil {
		return err
	}
	f.reject("key", reason.Message)
	f.values.Del("key")
	return d.renderLogin(r, f, "")
}

func (d *dashboard) renderLogin(r *request, f *form, invited string) error {
	return d.render(r, "login", &loginPage{page: page{Title: "Sign in", Form: f}, SSO: d.SSO != nil, Invited: invited})
}
