package graph

import (
	"context"

	"linkfold/graph/model"
	"linkfold/internal/account"
)

func (query) Viewer(ctx context.Context) (account.User, error) {
	return actorOf(ctx).User, actorOf(ctx).MayRead()
}

func (q query) Colleagues(ctx context.Context, search *string, first *int) ([]account.User, error) {
	return q.Accounts.Colleagues(ctx, actorOf(ctx), orZero(search), orDefault(first, defaultPage))
}

func (q query) Users(ctx context.Context) ([]account.User, error) {
	return q.Accounts.Users(ctx, actorOf(ctx))
}

func (q query) Identities(ctx context.Context) ([]model.Identity, error) {
	byUser, err := q.Accounts.Identities(ctx, actorOf(ctx))
	if err != nil {
		return nil, err
	}
	users, err := q.Accounts.Users(ctx, actorOf(ctx))
	var all []model.Identity
	for _, user := range users {
		for _, identity := range byUser[user.ID] {
			all = append(all, model.Identity{Provider: identity.Provider, Subject: identity.Subject, User: user})
		}
	}
	return all, err
}

func (m mutation) CreateUser(ctx context.Context, name string, role account.Role) (model.UserPayload, error) {
	return userPayload(m.Accounts.CreateUser(ctx, actorOf(ctx), name, role))
}

func (m mutation) UpdateUser(ctx context.Context, id string, input account.UserPatch) (model.UserPayload, error) {
	return userPayload(m.Accounts.UpdateUser(ctx, actorOf(ctx), userID(id), input))
}

func (m mutation) JoinIdentity(
	ctx context.Context, provider account.Provider, subject, id string,
) (model.UserPayload, error) {
	actor, user := actorOf(ctx), userID(id)
	identity := account.Identity{Provider: provider, Subject: subject}
	if _, err := m.Core.JoinIdentity(ctx, actor, identity, user); err != nil {
		return userPayload(account.User{}, err)
	}
	payload, err := userPayload(m.Accounts.User(ctx, actor, user))
	if err != nil {
		return payload, err
	}
	newestFirst, err := m.Core.HandOvers(ctx, actor, user)
	for _, progress := range newestFirst {
		if progress.To.ID == user {
			payload.HandOver = &progress
			break
		}
	}
	return payload, err
}

func userPayload(user account.User, err error) (model.UserPayload, error) {
	shown, userErrors, err := valueOrMistakes(user, err)
	return model.UserPayload{User: shown, UserErrors: userErrors}, err
}

func userID(id string) int64 {
	number, _ := model.UnmarshalUserID(id) // It never fails.
	return number
}

func optionalUserID(id *string) int64 {
	if id == nil {
		return 0
	}
	return userID(*id)
}

func (q query) Keys(ctx context.Context) ([]account.Key, error) {
	return q.Accounts.Keys(ctx, actorOf(ctx))
}

func (f keyFields) Active(_ context.Context, key *account.Key) (bool, error) {
	return key.Works(f.Now()), nil
}

func (m mutation) CreateKey(ctx context.Context, input account.KeyDraft) (model.CreateKeyPayload, error) {
	key, secret, err := m.Accounts.CreateKey(ctx, actorOf(ctx), input)
	shown, userErrors, err := valueOrMistakes(key, err)
	return model.CreateKeyPayload{Key: shown, Secret: secret, UserErrors: userErrors}, err
}

func (m mutation) RevokeKey(ctx context.Context, id string, force *bool) (model.KeyPayload, error) {
	shown, userErrors, err := valueOrMistakes(m.Accounts.RevokeKey(ctx, actorOf(ctx), id, orZero(force)))
	return model.KeyPayload{Key: shown, UserErrors: userErrors}, err
}
