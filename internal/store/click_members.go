package store

import (
	"context"
	"database/sql"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"linkfold/internal/link"
)

// The members of a scope are the links with its owner and its tag. Its domain is part of a link's key, and so needs no
// table of links.

func (r *scopeReader) hasMembers() bool { return r.scope.OwnerID != 0 || r.scope.Tag != "" }

// memberTables returns the tables that together list each member once.
func (r *scopeReader) memberTables() []string {
	if r.scope.Tag != "" {
		return []string{tagTable}
	}
	return []string{liveTable, archiveTable}
}

// memberCondition finds the members in one of memberTables, which is called d.
func (r *scopeReader) memberCondition() (string, []any) {
	var (
		conditions []string
		args       []any
	)
	if r.scope.OwnerID != 0 {
		conditions, args = append(conditions, "d.owner_id = ?"), append(args, r.scope.OwnerID)
	}
	if r.scope.Tag != "" {
		// Naming both values lets the indexes serve a condition on the popularity that follows them.
		conditions, args = append(conditions, "d.tag = ? AND d.archived IN (0, 1)"), append(args, r.scope.Tag)
	}
	return strings.Join(conditions, " AND "), args
}

// byPopularity names a member table as d, with the index that finds its members by their popularity.
func (r *scopeReader) byPopularity(table string) string {
	if r.scope.OwnerID != 0 {
		return table + " d" + r.store.dialect.useIndex(table+"_owner_popular")
	}
	return table + " d" + r.store.dialect.useIndex(table+"_popular")
}

// isSmall reports whether the scope has members, and so few that they are best looked up.
func (r *scopeReader) isSmall(ctx context.Context) (bool, error) {
	if !r.hasMembers() {
		return false, nil
	}
	condition, args := r.memberCondition()
	for _, table := range r.memberTables() {
		isLarge, err := selectOne[bool](ctx, r.conn, "SELECT 1 FROM "+r.byPopularity(table)+" WHERE "+condition+
			" LIMIT 1 OFFSET ?", append(args, r.limits.lookedUpLinks)...)
		if isLarge || err != nil {
			return false, err
		}
	}
	return true, nil
}

// rankedMembers returns the members whose popularity shows that they have been clicked. Most links never are.
func (r *scopeReader) rankedMembers(ctx context.Context) (keySet, error) {
	set := keySet{seed: maphash.MakeSeed(), hashes: make(map[uint64]struct{})}
	if !r.hasMembers() {
		return set, nil
	}
	var (
		code   sql.RawBytes
		domain int64
	)
	condition, args := r.memberCondition()
	for _, table := range r.memberTables() {
		err := r.query(ctx, func(rows *sqlx.Rows) error {
			err := rows.Scan(&code, &domain)
			set.add(code, domain)
			return err
		}, "SELECT code, domain_id FROM "+r.byPopularity(table)+" WHERE "+condition+" AND popularity > 0", args...)
		if err != nil {
			return keySet{}, err
		}
	}
	return set, nil
}

// membersAmong returns those of keys that are members.
func (r *scopeReader) membersAmong(ctx context.Context, keys []link.Key) ([]link.Key, error) {
	var members []link.Key
	condition, args := r.memberCondition()
	for _, table := range r.memberTables() {
		for isKey, keyArgs := range keyConditions(keys) {
			found, err := selectRows[link.Key](ctx, r.conn,
				table+" d"+r.store.dialect.usePrimaryKey()+" WHERE "+isKey+" AND "+condition, slices.Concat(keyArgs, args)...)
			if err != nil {
				return nil, err
			}
			members = append(members, found...)
		}
	}
	return members, nil
}

// A keySet holds links in about 20 bytes each, as hashes under a random seed. With a million links inside and a million
// outside, one set in 18 million takes a link for another.
type keySet struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

func (s keySet) add(code []byte, domainID int64) {
	s.hashes[maphash.Bytes(s.seed, code)+uint64(domainID)] = struct{}{}
}

func (s keySet) has(key link.Key) bool {
	_, found := s.hashes[maphash.String(s.seed, key.Code)+uint64(key.DomainID)]
	return found
}
