package reportlink

import (
	"cmp"
	"slices"
	"strings"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/internal/webaddr"
)

// hideSecrets takes out of a report what a stranger may not read. only is the link that it is on, or nil for many.
func hideSecrets(report *stats.Report, only *link.Link) {
	for i, top := range report.TopLinks {
		report.TopLinks[i].Link = publicLink(top.Link)
	}
	report.Destinations = publicDestinations(report.Destinations, only)
	if report.Previous != nil {
		hideSecrets(report.Previous, only)
	}
}

// isOpenToAll reports whether anyone who has the short link can learn now where it leads.
func isOpenToAll(l *link.Link) bool {
	return l.Status == link.Active && !l.SignInRequired && !l.HasPassword() && l.MaxClicks == 0
}

// publicLink copies what may be shown, so that a field which links gain later stays out.
func publicLink(l *link.Link) *link.Link {
	shown := &link.Link{Key: l.Key, Domain: l.Domain, ShortURL: l.ShortURL}
	if isOpenToAll(l) {
		shown.URL, shown.Title = l.URL, l.Title
		return shown
	}
	shown.DestinationHidden = true
	// Other shorteners often make a title of the destination, and an import keeps it.
	host := strings.TrimPrefix(webaddr.HostnameOf(l.URL), "www.")
	if !l.SignInRequired && !strings.Contains(strings.ToLower(l.Title), host) {
		shown.Title = l.Title
	}
	return shown
}

// publicDestinations names only the destinations that l has now, since an earlier one may be from a time when the
// link was protected. The clicks of the rest are summed as click.Other.
func publicDestinations(counts []stats.NameCount, l *link.Link) []stats.NameCount {
	if l == nil || !isOpenToAll(l) {
		return nil
	}
	var shown []stats.NameCount
	other := stats.NameCount{Name: click.Other}
	for _, count := range counts {
		leadsThere := func(rule link.Rule) bool { return rule.URL == count.Name }
		if count.Name == stats.WithoutRules || count.Name == l.URL || slices.ContainsFunc(l.Rules, leadsThere) {
			shown = append(shown, count)
		} else {
			other.Clicks += count.Clicks
		}
	}
	if other.Clicks > 0 {
		shown = append(shown, other)
	}
	slices.SortStableFunc(shown, func(a, b stats.NameCount) int { return cmp.Compare(b.Clicks, a.Clicks) })
	return shown
}
