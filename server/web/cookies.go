package web

import (
	"net/http"
	"strings"
	"time"
)

// The page's script sets these two cookies.
const (
	zoneCookie  = "linkfold_zone"
	themeCookie = "linkfold_theme"
)

// cookieSpec describes a cookie that the server sets. One that holds a secret is secure wherever the dashboard is
// served over HTTPS.
type cookieSpec struct {
	name, path string
	secure     bool
}

// toastCookie carries a message across a redirect.
func toastCookie() cookieSpec { return cookieSpec{name: "linkfold_toast", path: home} }

// nextCookie keeps the page that was asked for while someone fetches a one-time link, which does not name it.
func nextCookie() cookieSpec { return cookieSpec{name: "linkfold_next", path: loginPath} }

// pendingFormCookie holds the key of a pending form.
func (d *dashboard) pendingFormCookie(formName string) cookieSpec {
	return cookieSpec{name: "linkfold_kept_" + formName, path: home, secure: d.usesHTTPS()}
}

// SessionCookieName names the cookie that holds the session's token. Over HTTPS its prefix stops a sibling subdomain
// from planting a session.
func SessionCookieName(baseURL string) string {
	if strings.HasPrefix(baseURL, "https:") {
		return "__Host-linkfold_session"
	}
	return "linkfold_session"
}

// sessionCookie reaches every path, since a staff-only link and a missing one ask who is visiting.
func (d *dashboard) sessionCookie() cookieSpec {
	return cookieSpec{name: SessionCookieName(d.Domains.BaseURL()), path: "/", secure: d.usesHTTPS()}
}

// clearDashboardOnlySession removes a session's cookie whose path is the dashboard's, as earlier releases set it over
// plain HTTP. A browser would send it ahead of sessionCookie.
func (d *dashboard) clearDashboardOnlySession(r *request) {
	if !d.usesHTTPS() {
		r.takeCookie(cookieSpec{name: d.sessionCookie().name, path: home})
	}
}

// ssoCookie tells that the browser signed in through the sign-on provider. It grants nothing.
func (d *dashboard) ssoCookie() cookieSpec {
	spec := d.sessionCookie()
	spec.name += "_by_sso"
	if !spec.secure {
		spec.path = home
	}
	return spec
}

func (d *dashboard) usesHTTPS() bool { return strings.HasPrefix(d.Domains.BaseURL(), "https:") }

func (r *request) cookie(name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie makes every cookie SameSite=Lax, so that a link from Slack arrives signed in.
func (r *request) setCookie(spec cookieSpec, value string, lifetime time.Duration) {
	http.SetCookie(r.w, &http.Cookie{ //nolint:gosec // The dashboard must also work on plain HTTP.
		Name: spec.name, Value: value, Path: spec.path, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: spec.secure, SameSite: http.SameSiteLaxMode,
	})
}

func (r *request) clearCookie(spec cookieSpec) { r.setCookie(spec, "", -time.Second) }

// takeCookie returns a cookie's value, and clears the cookie if the browser has it.
func (r *request) takeCookie(spec cookieSpec) string {
	value := r.cookie(spec.name)
	if value != "" {
		r.clearCookie(spec)
	}
	return value
}
