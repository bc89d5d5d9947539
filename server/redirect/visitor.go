package redirect

import (
	"net/http"
	"strings"
	"time"

	"golang.org/x/text/language"

	"linkfold/internal/click"
	"linkfold/internal/link"
)

const (
	maxFormBytes     = 4 << 10
	maxLanguageBytes = 256
)

// describeVisit reads what every visit is counted with.
func (h *Handler) describeVisit(r *http.Request, now time.Time) click.Visit {
	visit := click.Visit{At: now, Agent: h.agents.Classify(header(r, "User-Agent")), Referer: header(r, "Referer")}
	visit.Bot = visit.Agent.Bot || r.Method == http.MethodHead || isPrefetch(r)
	if h.CountryHeader != "" && h.trusts(peer(r)) {
		visit.Country = click.ParseCountry(header(r, h.CountryHeader))
	}
	if h.Atlas != nil && visit.Country == (click.Country{}) {
		visit.Country = h.Atlas.Country(h.Client(r))
	}
	return visit
}

// describeVisitor reads what a link's conditions can ask about.
func (h *Handler) describeVisitor(w http.ResponseWriter, r *http.Request, conditions *link.Conditions, visit *click.Visit, visitor *link.Visitor) {
	visitor.Automated = visit.Bot
	if visitor.Confirmed = r.Method == http.MethodPost; visitor.Confirmed {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		visitor.Password = r.PostFormValue("password")
		visitor.Client, _ = h.limitKey(r)
	}
	if len(conditions.Rules) == 0 {
		return
	}
	visitor.System, visitor.Country = visit.Agent.System.String(), visit.Country.String()
	if accepted := header(r, "Accept-Language"); len(accepted) <= maxLanguageBytes {
		if tags, _, _ := language.ParseAcceptLanguage(accepted); len(tags) > 0 {
			visitor.Language = tags[0].String()
		}
	}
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
