package redirect

// A session's cookie belongs to the base URL's host, and no other host is given a cookie or a token. So a visit that
// needs the session is relayed: the browser is sent to VisitPath on the base URL, where the same handler makes the
// visit that the address describes.

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

const (
	// VisitPath is where ServeVisit is mounted.
	VisitPath = "/-/visit"
	// SignInPath is where ServeSignIn is mounted.
	SignInPath = "/-/visit/sign-in"
	// LoginPath is the dashboard's sign-in page. It goes on to the parameter next.
	LoginPath = "/-/login"
	// ProviderParameter asks the sign-in page to try single sign-on first.
	ProviderParameter = "provider"
)

// relayedKey marks the context of a visit that is being made on the base URL.
type relayedKey struct{}

func isRelayed(r *http.Request) bool { return r.Context().Value(relayedKey{}) != nil }

// VisitAddress returns the path and query, for the base URL, of a visit to requestURI on host.
func VisitAddress(host, requestURI string) string {
	// Slashes stay as they are, so that a person can still read what they typed.
	return VisitPath + "?link=" + strings.ReplaceAll(url.QueryEscape(host+requestURI), "%2F", "/")
}

// relayAddress is the VisitAddress of a request. It also names the referring site, which a sign-in would lose.
func relayAddress(r *http.Request) string {
	requestURI := escapedPath(r.URL)
	if r.URL.RawQuery != "" {
		requestURI += "?" + r.URL.RawQuery
	}
	address := VisitAddress(r.Host, requestURI)
	if from := referringSite(r); from != "" {
		address += "&from=" + url.QueryEscape(from)
	}
	return address
}

// referringSite returns the host in Referer, which is all that a visit is counted with, or "".
func referringSite(r *http.Request) string {
	from, err := url.Parse(header(r, "Referer"))
	if err != nil {
		return ""
	}
	return from.Host
}

// ServeVisit makes the visit that a VisitAddress describes. The address only names a short link, so it can send nobody
// to a place where that link would not.
func (h *Handler) ServeVisit(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	host, rest, _ := strings.Cut(query.Get("link"), "/")
	address, err := url.ParseRequestURI("/" + rest)
	if err != nil {
		h.showNoLink(w, false)
		return
	}
	h.ServeHTTP(w, relayed(r, host, address, query.Get("from")))
}

// relayed returns r as a request for address on host, to which the site from has led. from may be empty.
func relayed(r *http.Request, host string, address *url.URL, from string) *http.Request {
	r = r.Clone(context.WithValue(r.Context(), relayedKey{}, true))
	r.Host, r.URL = host, address
	r.Header.Del("Referer")
	if from != "" {
		r.Header.Set("Referer", "//"+from)
	}
	return r
}

// relay sends the browser to make its visit on the base URL.
func (h *Handler) relay(w http.ResponseWriter, r *http.Request) {
	h.redirect(w, http.StatusFound, h.Domains.BaseURL()+relayAddress(r))
}

// askToSignIn answers a visit that needs a session and has brought none. The session may be at the base URL, and it
// is looked for there first.
func (h *Handler) askToSignIn(w http.ResponseWriter, r *http.Request) {
	if isRelayed(r) {
		h.redirectToLogin(w, r, relayAddress(r))
	} else {
		h.relay(w, r)
	}
}

func (h *Handler) redirectToLogin(w http.ResponseWriter, r *http.Request, next string) {
	query := url.Values{"next": {next}}
	if h.isNavigation(r) {
		query.Set(ProviderParameter, "1")
	}
	h.redirect(w, http.StatusFound, h.Domains.BaseURL()+LoginPath+"?"+query.Encode())
}

// ServeSignIn signs in a visitor who found no link, and then makes their visit again. It learns the address from
// Referer, so that the page which leads here is the same for every name. The sign-in page checks where it goes on to.
func (h *Handler) ServeSignIn(w http.ResponseWriter, r *http.Request) {
	next := "/-/"
	if from, err := url.Parse(header(r, "Referer")); err == nil && from.Host != "" {
		next = from.RequestURI()
		if !strings.HasPrefix(next, "/-/") {
			next = VisitAddress(from.Host, next)
		}
	}
	h.redirectToLogin(w, r, next)
}
