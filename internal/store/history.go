package store

import (
	"context"
	"encoding/json"
	"strings"

	"linkfold/internal/account"
	"linkfold/internal/link"
)

const historyColumns = "code, domain_id, version, made_at, user_id, door, action, changes"

// AddHistory implements link.Tx.
func (tx *Tx) AddHistory(ctx context.Context, events []link.Event) error {
	var values []any
	for _, e := range events {
		changes, err := json.Marshal(e.Changes)
		if err != nil {
			return err
		}
		values = append(values, e.Code, e.DomainID, e.Version, micros(e.At), e.User.ID, e.Door, e.Action, string(changes))
	}
	return tx.insert(ctx, "link_history", strings.Split(historyColumns, ", "), values, "")
}

// History implements link.Store. Of each event's user it gives only the ID.
func (s *Store) History(ctx context.Context, keys []link.Key, limit int) (map[link.Key][]link.Event, error) {
	type row struct {
		Code     string       `db:"code"`
		DomainID int32        `db:"domain_id"`
		Version  int          `db:"version"`
		MadeAt   int64        `db:"made_at"`
		UserID   int64        `db:"user_id"`
		Door     account.Door `db:"door"`
		Action   link.Action  `db:"action"`
		Changes  []byte       `db:"changes"`
	}
	histories := map[link.Key][]link.Event{}
	for condition, args := range keyConditions(keys) {
		rows, err := selectAll[row](ctx, s.reader, "SELECT "+historyColumns+" FROM (SELECT "+historyColumns+
			", ROW_NUMBER() OVER (PARTITION BY code, domain_id ORDER BY version DESC) AS age FROM link_history WHERE "+condition+
			") h WHERE age <= ? ORDER BY version DESC", append(args, limit)...)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			event := link.Event{
				Key: link.Key{DomainID: r.DomainID, Code: r.Code}, Version: r.Version,
				At: fromMicros(r.MadeAt), User: account.User{ID: r.UserID}, Door: r.Door, Action: r.Action,
			}
			if err := json.Unmarshal(r.Changes, &event.Changes); err != nil {
				return nil, err
			}
			histories[event.Key] = append(histories[event.Key], event)
		}
	}
	return histories, nil
}
