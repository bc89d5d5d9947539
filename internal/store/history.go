package store

import (
	"context"
	"encoding/json"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/link"
)

// eventRow is a row of link_history.
type eventRow struct {
	link.Key
	Version int          `db:"version"`
	MadeAt  time.Time    `db:"made_at"`
	UserID  int64        `db:"user_id"`
	Door    account.Door `db:"door"`
	Action  link.Action  `db:"action"`
	Changes string       `db:"changes"` // JSON
}

// What an event takes in memory beside its text, with the copies that the core and a door make.
const (
	bytesPerEvent  = 768
	bytesPerChange = 160
)

func (tx *Tx) addHistory(ctx context.Context, events []link.Event) error {
	rows := make([]eventRow, len(events))
	for i, e := range events {
		changes, err := json.Marshal(e.Changes)
		if err != nil {
			return err
		}
		rows[i] = eventRow{
			Key: e.Key, Version: e.Version, MadeAt: e.At, UserID: e.User.ID, Door: e.Door, Action: e.Action,
			Changes: string(changes),
		}
	}
	return insertRows(ctx, tx.conn, "link_history", rows, "")
}

// History implements link.Store. Of each event's user it gives only the ID. It charges the events to the work in ctx.
func (s *Store) History(ctx context.Context, keys []link.Key, limit int) (map[link.Key][]link.Event, error) {
	var histories map[link.Key][]link.Event
	err := budget.Gather(ctx, func(charge func(int) error) error {
		histories = map[link.Key][]link.Event{}
		add := func(r *eventRow) error {
			event := link.Event{Key: r.Key, Version: r.Version, Door: r.Door, Action: r.Action}
			event.At, event.User.ID = r.MadeAt, r.UserID
			if err := json.Unmarshal([]byte(r.Changes), &event.Changes); err != nil {
				return err
			}
			histories[event.Key] = append(histories[event.Key], event)
			return charge(bytesPerEvent + bytesPerChange*len(event.Changes) + len(r.Changes))
		}
		for condition, args := range keyConditions(keys) {
			query := "SELECT " + columnsOf[eventRow]() + " FROM (SELECT " + columnsOf[eventRow]() +
				", ROW_NUMBER() OVER (PARTITION BY code, domain_id ORDER BY version DESC) AS age" +
				" FROM link_history WHERE " + condition + ") h WHERE age <= ? ORDER BY version DESC"
			if err := eachRow(ctx, s.reader, add, query, append(args, limit)...); err != nil {
				return err
			}
		}
		return nil
	})
	return histories, err
}

// eventsPerErase keeps the transaction short that erases a long history.
const eventsPerErase = 500

// eraseHistory drops a link's oldest events, and reports whether none is left.
func (tx *Tx) eraseHistory(ctx context.Context, key link.Key) (done bool, err error) {
	const ofLink = " FROM link_history WHERE code = ? AND domain_id = ?"
	versions, err := selectAll[int](ctx, tx.conn, "SELECT version"+ofLink+" ORDER BY version LIMIT ?",
		key.Code, key.DomainID, eventsPerErase)
	if err != nil || len(versions) == 0 {
		return err == nil, err
	}
	_, err = tx.exec(ctx, "DELETE"+ofLink+" AND version <= ?", key.Code, key.DomainID, versions[len(versions)-1])
	return len(versions) < eventsPerErase, err
}
