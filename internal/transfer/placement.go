package transfer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// placement gives records their domain, their owner and, where they have no code, a key to be found by again.
type placement struct {
	links   *link.Service
	actor   account.Actor
	options *ImportOptions
	// chosen is the domain for every link, or nil for each one's own.
	chosen   *link.Domain
	fallback link.Domain
	// registered saves parsing the same few old domains for every row.
	registered map[string]link.Domain
	owners     map[string]*account.User
	// twins counts equal rows of protected links, by the start of their hash.
	twins map[[8]byte]uint32
}

func newPlacement(ctx context.Context, links *link.Service, actor account.Actor, options *ImportOptions) (*placement, error) {
	p := &placement{
		links: links, actor: actor, options: options,
		registered: map[string]link.Domain{}, owners: map[string]*account.User{}, twins: map[[8]byte]uint32{},
	}
	var err error
	if p.fallback, err = links.Domain(ctx, options.Domain); options.Domain != "" {
		p.chosen = &p.fallback
	}
	return p, err
}

// domain returns where the links of an old domain go.
func (p *placement) domain(old string) link.Domain {
	const remembered = 1000
	if p.chosen != nil || old == "" {
		return p.fallback
	}
	domain, known := p.registered[old]
	if !known {
		if domain, _, known = p.links.ParseShortURL("https://" + strings.TrimPrefix(old, "https://") + "/"); !known {
			domain = p.fallback
		}
		if len(p.registered) < remembered {
			p.registered[strings.Clone(old)] = domain
		}
	}
	return domain
}

// owner returns the user that a row names, or nil for the actor.
func (p *placement) owner(ctx context.Context, name string) (*account.User, error) {
	accounts := p.options.Owners
	if name == "" || accounts == nil || !p.actor.IsAdmin() {
		return nil, nil
	}
	if user, known := p.owners[name]; known {
		return user, nil
	}
	find := accounts.EnsureUser
	if p.options.DryRun {
		find = accounts.UserByName
	}
	user, err := find(ctx, p.actor, name)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	if p.owners[name] = nil; err == nil {
		p.owners[name] = &user
	}
	return p.owners[name], nil
}

// place completes a record of a row.
func (p *placement) place(record link.Record, from row, owner *account.User) link.Record {
	domain := p.domain(record.Domain)
	record.Domain, record.Owner = "", owner
	if !domain.IsDefault() {
		record.Domain = domain.Name
	}
	if record.Code == "" && record.Alias == "" {
		record.IdempotencyKey = p.key(&record, from)
	}
	return record
}

// key depends on what a row means, not on where it stands or how it is spelled, so a mended or sorted file finds its
// links again. Equal rows thus share a link, except protected ones: each recipient needs their own one-time link.
// Their unused cells count too, since only those tell this recipient from one in another row or another file.
func (p *placement) key(record *link.Record, from row) string {
	limit := 0
	if record.MaxClicks != nil {
		limit = *record.MaxClicks
	}
	// The password itself stays out, because the key is stored under a fast hash.
	locked := record.Password != ""
	var recipient []string
	if limit > 0 || locked {
		recipient = from.unused()
	}
	sum, nth := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %d %d %d %t %t %t %t %q %q",
		record.URL, record.Domain, record.Title, record.Tags, micros(record.ActiveFrom), micros(record.ExpiresAt),
		micros(record.CreatedAt), limit, locked, record.ForwardQuery, record.Permanent, record.Archived, record.Rules, recipient,
	)), uint32(0)
	if limit > 0 || locked {
		nth = p.twins[[8]byte(sum[:8])]
		p.twins[[8]byte(sum[:8])]++
	}
	return fmt.Sprintf("import %x %d", sum[:16], nth)
}

func micros(t *time.Time) int64 {
	if t == nil {
		return 0
	}
	return t.UnixMicro()
}
