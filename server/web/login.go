package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"os"
	"strings"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/sso"
)

const nextCookieLifetime = 30 * time.Minute

// SignInHints is what the sign-in page may suggest to someone who has no key.
type SignInHints struct {
	// SlackCommand is the slash command, or is empty when no command can arrive.
	SlackCommand string
	// FirstKeyFile is where a first start leaves its key.
	FirstKeyFile string
}

type loginPage struct {
	*request
	SignInHints
	SSO bool
	// Renewing means that the browser is on its way to the sign-on provider.
	Renewing bool
	// ForVisit means that signing in goes on to a short link.
	ForVisit bool
	// Invited is whom the one-time link in the address would sign in.
	Invited string
	// FirstKey means that the first start's key is still in its file, and still an admin's.
	FirstKey bool
}

// showLogin only looks at a one-time token, since crawlers and link previews fetch the address too.
func (d *dashboard) showLogin(r *request) error {
	f := newForm(r.URL.Query())
	r.Form = f
	f.values.Del("key")
	if f.Get("token") != "" {
		return d.showInvitation(r)
	}
	if next := f.Get("next"); leadsToVisit(next) {
		return d.signInForVisit(r, next)
	}
	p := &loginPage{Renewing: d.renewsBySSO(r)}
	if p.Renewing {
		// Not a redirect, which the content policy would stop at the provider when a form has led here.
		r.w.Header().Set("Refresh", "0; url="+ssoStartPath+"?next="+url.QueryEscape(f.Get("next")))
	}
	return d.renderLogin(r, p)
}

func (d *dashboard) showInvitation(r *request) error {
	remembered, _ := base64.RawURLEncoding.DecodeString(r.cookie(nextCookie().name)) // startSession checks it.
	r.Form.values.Set("next", cmp.Or(r.Form.Get("next"), string(remembered)))
	invited, err := d.Accounts.LoginTokenActor(r.Context(), r.Form.Get("token"))
	if err != nil {
		return d.refuseLogin(r, err)
	}
	return d.renderLogin(r, &loginPage{Invited: invited.User.Name})
}

func (d *dashboard) signIn(r *request) error {
	f := r.Form
	var session string
	var err error
	switch {
	case d.usesHTTPS() && strings.HasPrefix(r.Header.Get("Origin"), "http:"):
		// The browser would drop the cookie, and come back here without a word.
		address := d.Domains.BaseURL() + loginPath
		if f.Get("next") != "" {
			address += "?next=" + url.QueryEscape(f.Get("next"))
		}
		err = fault.New(fault.Forbidden, "", "Sign in over HTTPS, at %s", address)
	case f.Get("token") != "":
		session, err = d.Accounts.RedeemLoginToken(r.Context(), f.Get("token"))
	default:
		session, err = d.Accounts.SignIn(r.Context(), f.Get("key"))
	}
	if err != nil {
		return d.refuseLogin(r, err)
	}
	d.forgetSSO(r)
	r.takeCookie(nextCookie())
	return d.startSession(r, session, f.Get("next"))
}

// refuseLogin shows the form again with the reason, and without the key.
func (d *dashboard) refuseLogin(r *request, err error) error {
	reason := fault.From(err)
	if reason == nil {
		return err
	}
	r.Form.reject("key", reason.Message)
	r.Form.values.Del("key")
	return d.renderLogin(r, &loginPage{})
}

func (d *dashboard) renderLogin(r *request, p *loginPage) error {
	next := r.Form.Get("next")
	if !p.Renewing {
		r.rememberNext(next)
	}
	p.ForVisit = leadsToVisit(next)
	if p.ForVisit {
		r.w.Header().Set("Content-Security-Policy", visitLoginPolicy())
	}
	p.request = r
	p.SignInHints = d.SignInHints
	p.SSO = d.SSO != nil
	p.FirstKey = d.holdsAdminKey(r.Context(), d.SignInHints.FirstKeyFile)
	return d.render(r, "login", "Sign in", p)
}

// rememberNext lets a one-time link that is opened in this browser go on to next.
func (r *request) rememberNext(next string) {
	if next != "" && len(next) <= sso.MaxNextBytes {
		r.setCookie(nextCookie(), base64.RawURLEncoding.EncodeToString([]byte(next)), nextCookieLifetime)
	}
}

func (d *dashboard) holdsAdminKey(ctx context.Context, path string) bool {
	secret, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	actor, err := d.Accounts.Authenticate(ctx, strings.TrimSpace(string(secret)), "")
	return err == nil && actor.MayAdminister() == nil
}
