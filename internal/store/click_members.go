package store

import (
	"context"
	"database/sql"
	"hash/maphash"
	"slices"

	"github.com/jmoiron/sqlx"

	"linkfold/internal/link"
	"linkfold/internal/stats"
)

// A linkGroup is the links that match a condition in any of some tables, which the condition calls d.
type linkGroup struct {
	tables    []string
	condition string
	args      []any
	// index ends the name of each table's index that finds the group's links, and then orders them by popularity.
	index string
}

// membersOf returns the links with a scope's owner and tag, or nil if it has neither. Its domain is part of a link's
// key, and so needs no table of links.
func membersOf(scope stats.Scope) *linkGroup {
	// Naming both values of archived lets an index serve a condition on the popularity that follows it.
	const hasTag = "d.tag = ? AND d.archived IN (0, 1)"
	switch {
	case scope.Tag != "" && scope.OwnerID != 0:
		args := []any{scope.Tag, scope.OwnerID}
		return &linkGroup{[]string{tagTable}, hasTag + " AND d.owner_id = ?", args, "owner_popular"}
	case scope.Tag != "":
		return &linkGroup{[]string{tagTable}, hasTag, []any{scope.Tag}, "popular"}
	case scope.OwnerID != 0:
		return ownedBy("=", scope.OwnerID)
	}
	return nil
}

// ownedBy returns the links whose owner's ID compares so with id.
func ownedBy(operator string, id int64) *linkGroup {
	return &linkGroup{[]string{liveTable, archiveTable}, "d.owner_id " + operator + " ?", []any{id}, "owner_popular"}
}

// from is what follows FROM to read the group's links in one of its tables.
func (g *linkGroup) from(c conn, table string) string {
	return table + " d" + c.store.dialect.useIndex(table+"_"+g.index) + " WHERE " + g.condition
}

// haveAtMost reports whether no table has more than limit links of any of the groups.
func haveAtMost(ctx context.Context, c conn, limit int, groups ...*linkGroup) (bool, error) {
	for _, g := range groups {
		for _, table := range g.tables {
			hasMore, err := selectOne[bool](ctx, c, "SELECT 1 FROM "+g.from(c, table)+" LIMIT 1 OFFSET ?",
				slices.Concat(g.args, []any{limit})...)
			if hasMore || err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// among returns those of keys that are in the group.
func (g *linkGroup) among(ctx context.Context, c conn, keys []link.Key) ([]link.Key, error) {
	var members []link.Key
	for _, table := range g.tables {
		for isKey, args := range keyConditions(keys) {
			from := table + " d" + c.store.dialect.usePrimaryKey() + " WHERE " + isKey + " AND " + g.condition
			found, err := selectRows[link.Key](ctx, c, from, slices.Concat(args, g.args)...)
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

// readKeySet returns the links of the groups that have at least some popularity.
func readKeySet(ctx context.Context, c conn, popularity int, groups ...*linkGroup) (keySet, error) {
	set := keySet{seed: maphash.MakeSeed(), hashes: make(map[uint64]struct{})}
	var (
		code     sql.RawBytes
		domainID int64
	)
	add := func(rows *sqlx.Rows) error {
		err := rows.Scan(&code, &domainID)
		set.hashes[maphash.Bytes(set.seed, code)+uint64(domainID)] = struct{}{}
		return err
	}
	for _, g := range groups {
		for _, table := range g.tables {
			query := "SELECT code, domain_id FROM " + g.from(c, table) + " AND popularity >= ?"
			if err := c.query(ctx, add, query, slices.Concat(g.args, []any{popularity})...); err != nil {
				return keySet{}, err
			}
		}
	}
	return set, nil
}

func (s keySet) has(key link.Key) bool {
	_, found := s.hashes[maphash.String(s.seed, key.Code)+uint64(key.DomainID)]
	return found
}
