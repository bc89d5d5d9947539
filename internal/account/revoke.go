package account

import (
	"context"
	"strings"

	"linkfold/internal/fault"
)

// forceField is the input by which a caller overrules the warning about the last admin key.
const forceField = "force"

// NeedsForce reports whether err is RevokeKey's warning about the last admin key.
func NeedsForce(err error) bool {
	mistake := fault.From(err)
	return mistake != nil && mistake.Field == forceField
}

// RevokeKey ends a key, named by its ID or its whole secret, and the sessions that it opened. Unless force is set,
// it refuses a key that is the last way for an admin to sign in, with an error that NeedsForce recognises.
func (s *Service) RevokeKey(ctx context.Context, actor Actor, id string, force bool) (Key, error) {
	parts := strings.Split(id, "_")
	if len(parts) == 3 {
		id = parts[1]
	}
	return change(ctx, s, actor, Actor.MayWrite, func(tx Tx, actor Actor) (Key, error) {
		stored, err := tx.KeyByID(ctx, strings.ToValidUTF8(id, ""))
		if stored != nil && stored.User.ID != actor.User.ID && !actor.IsAdmin() {
			stored = nil
		}
		key, err := valueOrNotFound(stored, err, "There is no such key.")
		if err != nil || !key.RevokedAt.IsZero() {
			return key, err
		}
		wasAdminKey := key.Works(s.now()) && key.administers()
		key.RevokedAt = s.timestamp()
		if err := tx.RevokeKey(ctx, key); err != nil {
			return Key{}, err
		}
		if force || !wasAdminKey {
			return key, nil
		}
		return key, s.requireAnAdmin(ctx, tx, fault.Invalid(forceField,
			"This is the only admin key, and no admin has another way to sign in. Make a new key first. Otherwise "+
				"the only way back in is to run “linkfold key create --user NAME --admin” on the server."))
	})
}
