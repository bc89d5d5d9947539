package redirect

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/useragent"
)

const (
	maxFormBytes     = 4 << 10
	maxLanguageBytes = 256
	// minTokenLength is 128 bits as rand.Text writes them.
	minTokenLength = 26
)

// Headers names every header that the handler reads from a GET or HEAD. Most visits reach it with no others.
func (c Config) Headers() []string {
	return []string{
		"User-Agent", "Referer", "Accept-Language", "X-Forwarded-For", http.CanonicalHeaderKey(c.CountryHeader),
		"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz", "Upgrade-Insecure-Requests", "Cookie",
	}
}

// describeVisit reads what every visit is counted with.
func (h *Handler) describeVisit(r *http.Request, now time.Time) click.Visit {
	visit := click.Visit{At: now, Address: h.clientAddress(r), UserAgent: header(r, "User-Agent")}
	visit.Agent, visit.Referer = h.agents.Classify(visit.UserAgent), header(r, "Referer")
	visit.Bot = visit.Agent.Bot || r.Method == http.MethodHead || isPrefetch(r)
	if h.CountryHeader != "" && h.trusts(peer(r)) {
		visit.Country = useragent.ParseCountry(header(r, h.CountryHeader))
	}
	if h.Countries != nil && visit.Country == (useragent.Country{}) {
		visit.Country = h.Countries.Country(visit.Address)
	}
	return visit
}

// describeForm reads the form that a POST brings.
func (h *Handler) describeForm(w http.ResponseWriter, r *http.Request, visitor *link.Visitor) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	visitor.Confirmed, visitor.Password = true, r.PostFormValue("password")
	visitor.Client, _ = h.limitKey(r)
	visitor.PasswordChecks = h.checking
}

// formToken returns the token of the page whose form describeForm has read. It is empty for any other request, and
// for a token that is short enough for a stranger to guess.
func formToken(r *http.Request) string {
	token := r.PostForm.Get("once")
	if len(token) < minTokenLength {
		return ""
	}
	return token
}

// describeVisitor reads what a link's conditions can ask about.
func describeVisitor(r *http.Request, target *link.Target, visit *click.Visit, visitor *link.Visitor) {
	visitor.Automated = visit.Bot
	if !target.HasRules() {
		return
	}
	visitor.System, visitor.Country = visit.Agent.System.String(), visit.Country.String()
	if accepted := header(r, "Accept-Language"); len(accepted) <= maxLanguageBytes {
		if tags, _, _ := language.ParseAcceptLanguage(accepted); len(tags) > 0 {
			visitor.Language = tags[0].String()
		}
	}
}

// isNavigation reports whether a browser is opening a page for a person. Browsers mark that with a header, also the
// automated ones that are counted as bots.
func (h *Handler) isNavigation(r *http.Request) bool {
	isBrowser := header(r, "Upgrade-Insecure-Requests") != "" || !h.agents.Classify(header(r, "User-Agent")).Bot
	return isBrowser && r.Method == http.MethodGet && !isPrefetch(r)
}

// escapedPath is the path as it was sent. EscapedPath alone would decode a %2F in a path that also holds a | or a {.
func escapedPath(u *url.URL) string {
	if u.RawPath != "" {
		return u.RawPath
	}
	return u.EscapedPath()
}

func isPrefetch(r *http.Request) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		if purpose := header(r, name); strings.Contains(purpose, "prefetch") || strings.Contains(purpose, "preview") {
			return true
		}
	}
	return false
}

// header is Header.Get for a name in canonical form, which it need not check on every visit.
func header(r *http.Request, name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
