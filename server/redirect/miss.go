package redirect

import (
	"net/http"
	"net/url"
	"strings"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/sharing"
)

// MissingPath is the dashboard's page for a name that has no link. It takes the parameters domain and name.
const MissingPath = "/-/missing"

var errTooManyMisses error = fault.New(fault.RateLimited, "",
	"Too many unknown links were tried from your network. Try again in a minute.")

// checkMisses refuses a client that is past its limit of misses. Someone who is signed in has an allowance of their
// own, so that others at their address do not lock them out.
func (h *Handler) checkMisses(r *http.Request) error {
	if client, limited := h.limitKey(r); !limited || !h.misses.Exhausted(client) {
		return nil
	}
	actor, err := h.identify(r)
	if err == nil && (!isSignedIn(actor) || h.userMisses.Exhausted(actor.User.ID)) {
		return errTooManyMisses
	}
	return err
}

// countMiss charges a miss to its user, and to its address if there is no user or their allowance is spent. It
// reports whether the user's allowance took it.
func (h *Handler) countMiss(r *http.Request, actor account.Actor) bool {
	if isSignedIn(actor) && h.userMisses.Take(actor.User.ID, 1) {
		return true
	}
	if client, limited := h.limitKey(r); limited {
		h.misses.Take(client, 1)
	}
	return false
}

// missVisit answers a visit that found no link. What a stranger gets does not depend on the name.
func (h *Handler) missVisit(w http.ResponseWriter, r *http.Request) {
	actor, err := h.identify(r)
	if err != nil {
		h.fail(w, r, err)
		return
	}
	isAllowed := h.countMiss(r, actor)
	fallback := h.Domains.FallbacksOf(r.Host).NotFoundURL
	switch {
	case isAllowed && r.Method == http.MethodGet:
		h.showNearLinks(w, r)
	case !isSignedIn(actor) && h.mayHaveSessionElsewhere(r):
		h.relay(w, r)
	case fallback != "":
		h.redirect(w, http.StatusFound, fallback)
	default:
		h.showNoLink(w, !isSignedIn(actor))
	}
}

// missPlainly answers a preview or a QR code that found no link.
func (h *Handler) missPlainly(w http.ResponseWriter, r *http.Request) {
	actor, _ := h.identify(r) // If the session cannot be read, the miss counts against the address.
	h.countMiss(r, actor)
	h.showNoLink(w, false)
}

// mayHaveSessionElsewhere reports whether r is a browser's visit to one of the team's domains, at a host that does not
// get the session's cookie.
func (h *Handler) mayHaveSessionElsewhere(r *http.Request) bool {
	_, baseHost, _ := strings.Cut(h.Domains.BaseURL(), "://")
	return h.Domains.OfHost(r.Host).DefaultSharing != sharing.Private &&
		!strings.EqualFold(r.Host, baseHost) && !isRelayed(r) && h.isNavigation(r)
}

// showNearLinks has the dashboard answer in place, so that the address that was typed stays there to be mended.
func (h *Handler) showNearLinks(w http.ResponseWriter, r *http.Request) {
	query := url.Values{"domain": {h.Domains.OfHost(r.Host).Name}, "name": {strings.Trim(r.URL.Path, "/")}}
	r = r.Clone(r.Context())
	r.URL = &url.URL{Path: MissingPath, RawQuery: query.Encode()}
	h.Dashboard.ServeHTTP(w, r)
}

func (h *Handler) showNoLink(w http.ResponseWriter, offerSignIn bool) {
	p := page{
		Heading: "There is no link here",
		Text:    "Check the address for a typing mistake. Capital and small letters can matter.",
	}
	if offerSignIn {
		p.SignIn = SignInPath
	}
	h.show(w, http.StatusNotFound, p)
}
