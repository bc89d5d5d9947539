package store

import (
	"context"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// bytesPerKey is what a key takes in memory beside its code, with the copies that joining and sorting lists make.
const bytesPerKey = 96

// SharedKeys implements link.SuggestionStore.
func (s *Store) SharedKeys(ctx context.Context, limit int) ([]link.Key, error) {
	return s.scanKeys(ctx, "SELECT code, domain_id FROM "+tagTable+s.dialect.useIndex("link_tags_popular")+
		" WHERE tag = ? AND archived = ?"+orderingOf(link.MostClicked).clause("")+" LIMIT ?", teamTag, false, limit)
}

// OwnKeys implements link.SuggestionStore.
func (s *Store) OwnKeys(ctx context.Context, ownerID int64, order link.Order, limit int) ([]link.Key, error) {
	q := &listing{table: liveTable}
	q.where(byOwner, "d.owner_id = ?", ownerID)
	from, args := q.from(s.dialect, s.orderedPlan(q, order))
	query := "SELECT d.code, d.domain_id" + from + orderingOf(order).clause("d.") + " LIMIT ?"
	return s.scanKeys(ctx, query, append(args, limit)...)
}

// AliasKeys implements link.SuggestionStore. The folded claims of aliases lie together, since each starts with "?".
func (s *Store) AliasKeys(ctx context.Context, limit int) ([]link.Key, error) {
	const query = "SELECT spelling AS code, domain_id FROM codes c WHERE c.code >= ? AND c.code < ? LIMIT ?"
	return s.scanKeys(ctx, query, "?", "@", limit)
}

// scanKeys charges the keys that it reads to the work in ctx.
func (s *Store) scanKeys(ctx context.Context, query string, args ...any) (keys []link.Key, err error) {
	err = budget.Gather(ctx, func(charge func(int) error) error {
		keys = nil
		return eachRow(ctx, s.reader, func(key *link.Key) error {
			keys = append(keys, *key)
			return charge(bytesPerKey + len(key.Code))
		}, query, args...)
	})
	return keys, err
}

// EachCandidate implements link.SuggestionStore. It reads by keys and with no join, so that each statement is short
// and a shard is asked for many rows at once.
func (s *Store) EachCandidate(ctx context.Context, userID int64, keys []link.Key, visit func(link.Candidate)) error {
	type candidateRow struct {
		link.Key
		Title, Tags                  string
		IsAlias, ImportedWithoutCode bool
		Door                         account.Door
		Sharing                      sharing.Level
		OwnerID, EndsAt, Popularity  int64
	}
	return eachRowByKeys(ctx, s.reader, liveTable, keys, "", func(r *candidateRow) error {
		if r.OwnerID == userID || r.Sharing.IsShared() {
			visit(link.Candidate{
				Key: r.Key, Title: r.Title, Tags: splitTags(r.Tags), EndsAt: fromMicros(r.EndsAt), Popularity: r.Popularity,
				IsAlias: r.IsAlias, IsImported: r.Door == account.DoorImport && !r.ImportedWithoutCode,
			})
		}
		return nil
	})
}
