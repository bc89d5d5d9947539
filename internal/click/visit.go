// Package click counts visits. Package stats reads what it has stored.
//
// A visit goes to memory, from there to the spool within a quarter of a second, and from there to the database in
// batches. Each batch leaves a checkpoint on every row that it changes, so writing it again changes nothing.
package click

import (
	"net/netip"
	"strings"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/useragent"
)

// Visit is one redirect.
type Visit struct {
	Link    link.Key
	At      time.Time
	Agent   useragent.Agent
	Bot     bool   // the agent is a bot, or the request was a HEAD or a prefetch
	Referer string // the header as it came; only its host is kept
	Country useragent.Country
	Scan    bool // the visit came through a QR code
	// Address and UserAgent tell visitors apart, and only a keyed hash of the two is kept. A click with no Address
	// adds no visitor.
	Address   netip.Addr
	UserAgent string
	// Destination is where a link with routing rules sent the visitor, and "" for any other link.
	Destination string
	// FirstVersion is that of the link. A visit to a deleted link does not count for one that has reclaimed its code.
	FirstVersion int32
}

// Time is counted in quarter hours since 1970. Every zone in use today is a whole number of them from UTC.
const (
	QuarterSeconds = 15 * 60
	QuartersInDay  = 96
)

// QuarterOf returns the quarter hour that holds t.
func QuarterOf(t time.Time) int64 { return max(t.Unix(), 0) / QuarterSeconds }

// StartOfDay returns the first quarter hour of the UTC day that holds quarter.
func StartOfDay(quarter int64) int64 { return quarter - quarter%QuartersInDay }

const maxHostBytes = 253

// referrerHost returns the host of a Referer header without its port or "www.", "" for no header, and Other for a
// header that names no plain host. The result is ASCII, and allocates only if it had capitals.
func referrerHost(header string) string {
	if header == "" {
		return ""
	}
	host := header
	if scheme, rest, ok := strings.Cut(header, "//"); ok && !strings.ContainsAny(scheme, "/?#") {
		host = rest
	}
	end := 0
	for end < len(host) && isHostByte(host[end]) {
		end++
	}
	host, rest := host[:end], host[end:]
	if port, ok := strings.CutPrefix(rest, ":"); ok {
		rest = strings.TrimLeft(port, "0123456789")
	}
	if len(host) > maxHostBytes || rest != "" && rest[0] != '/' && rest[0] != '?' && rest[0] != '#' {
		return Other
	}
	host = strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(host), "."), "www.")
	// A page that is served from a bare address may be on the visitor's own machine, and addresses are never stored.
	if strings.Trim(host, "0123456789.") == "" {
		return Other
	}
	return host
}

func isHostByte(c byte) bool {
	return 'a' <= c && c <= 'z' || c == '.' || '0' <= c && c <= '9' || c == '-' || c == '_' || 'A' <= c && c <= 'Z'
}

// maxDestinationBytes keeps stored counts small although a destination may have 32 KiB.
const maxDestinationBytes = 2000

func destinationName(url string) string {
	if len(url) <= maxDestinationBytes {
		return url
	}
	return strings.ToValidUTF8(url[:maxDestinationBytes], "") + "…"
}
