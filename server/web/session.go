package web

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/server/redirect"
)

const loginPath = redirect.LoginPath

// private serves h to those who are signed in, and sends the rest to sign in first.
func (d *dashboard) private(h handler) http.Handler {
	h = d.deduplicate(h)
	return d.serve(d.identify, func(r *request) error {
		if !r.signedIn() && r.Method == http.MethodPost {
			return d.storePendingForm(r)
		}
		if !r.signedIn() {
			return r.redirectToLogin(r.URL.RequestURI(), r.sessionEnd)
		}
		if err := d.restorePendingForm(r); err != nil {
			return err
		}
		return h(r)
	})
}

// identify finds the user whose session the request brings, if it brings one.
func (d *dashboard) identify(r *request) error {
	token := d.sessionToken(r)
	if token == "" {
		return nil
	}
	actor, err := d.Accounts.Resume(r.Context(), token)
	switch {
	case fault.Is(err, fault.Unauthenticated):
		r.clearCookie(d.sessionCookie())
		d.clearDashboardOnlySession(r)
		r.sessionEnd = fault.From(err).Message
	case err != nil:
		return err
	default:
		r.Actor = actor
	}
	return nil
}

// anonymous stands in for identify on the pages that need no session.
func anonymous(*request) error { return nil }

// public serves h to anyone.
func (d *dashboard) public(h handler) http.Handler { return d.serve(anonymous, d.deduplicate(h)) }

// serve finds out with identify who is asking, takes their memory, and reads the request for h. It shows any error as
// a page.
func (d *dashboard) serve(identify, h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		deadline := time.Now().Add(d.Timeout)
		ctx, cancel := context.WithDeadline(raw.Context(), deadline)
		defer cancel()
		r := &request{Request: raw.WithContext(ctx), w: w, connection: raw.Context(), Form: newForm(nil), Now: d.Now()}
		r.Zone = zoneNamed(r.cookie(zoneCookie))
		if err := identify(r); err != nil {
			d.fail(r, err)
			return
		}
		work, err := d.reserveMemory(r)
		if err != nil {
			d.fail(r, err)
			return
		}
		defer work.End()
		charged, cancelCharged := context.WithDeadline(r.connection, deadline)
		defer cancelCharged()
		r.Request = r.WithContext(charged)
		err = r.readForm()
		if err == nil {
			err = h(r)
		}
		if err != nil {
			d.fail(r, err)
		}
	})
}

// redirectToLogin sends the browser to sign in, and from there to next.
func (r *request) redirectToLogin(next, toast string) error {
	if next == home {
		return r.redirect(loginPath, toast)
	}
	return r.redirect(loginPath+"?next="+url.QueryEscape(next), toast)
}

// startSession gives the browser a session, ends the one that it replaces, and goes on to next.
func (d *dashboard) startSession(r *request, token, next string) error {
	if err := d.endSession(r); err != nil {
		return err
	}
	d.clearDashboardOnlySession(r)
	r.setCookie(d.sessionCookie(), token, account.SessionLifetime)
	return r.redirect(dashboardPathOr(next, home), "")
}

func (d *dashboard) signOut(r *request) error {
	if err := d.endSession(r); err != nil {
		return err
	}
	r.clearCookie(d.sessionCookie())
	d.clearDashboardOnlySession(r)
	d.forgetSSO(r)
	return r.redirect(loginPath, "You are signed out")
}

// endSession reads before it writes, so that a made-up cookie causes no write.
func (d *dashboard) endSession(r *request) error {
	token := d.sessionToken(r)
	if token == "" {
		return nil
	}
	_, err := d.Accounts.Resume(r.Context(), token)
	if fault.Is(err, fault.Unauthenticated) {
		return nil
	}
	return d.Accounts.SignOut(r.Context(), token)
}

func (d *dashboard) sessionToken(r *request) string { return r.cookie(d.sessionCookie().name) }
