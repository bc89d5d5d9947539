package web

import (
	"net/url"
	"strings"

	"linkfold/server/redirect"
)

// leadsToVisit reports whether next is a page that ends at a link's destination.
func leadsToVisit(next string) bool {
	path, _, _ := strings.Cut(dashboardPathOr(next, home), "?")
	return path == redirect.VisitPath || path == redirect.FindPath
}

// visitLoginPolicy is the content policy of a sign-in page that leads to a visit. It leaves out form-action, which
// browsers also apply to the redirects that answer a form.
func visitLoginPolicy() string { return strings.Replace(contentPolicy, "form-action 'self'; ", "", 1) }

// signInForVisit takes a visitor to next by the shortest way. The provider is tried only once, so that someone who
// comes back from there without a session is offered the other ways in.
func (d *dashboard) signInForVisit(r *request, next string) error {
	switch {
	case d.sessionToken(r) != "" && d.hasSession(r):
		return r.redirect(dashboardPathOr(next, home), "")
	case d.SSO != nil && r.Form.Any(redirect.ProviderParameter) && r.cookie(nextCookie().name) == "":
		r.rememberNext(next)
		return r.redirect(ssoStartPath+"?next="+url.QueryEscape(next), "")
	}
	return d.renderLogin(r, &loginPage{})
}
