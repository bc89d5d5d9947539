package changes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func showUser(user account.User, err error) (string, error) {
	return fmt.Sprint(user.Name, " ", user.Role, " disabled=", user.Disabled), err
}

func showKey(key account.Key, _ string, err error) (string, error) {
	return fmt.Sprint(key.Name, " of ", key.User.Name, " ", key.User.Role, " revoked=", !key.RevokedAt.IsZero()), err
}

func showCount(moved int, err error) (string, error) { return fmt.Sprint(moved), err }

// accountsNamed describes the users with these names, with their identities, keys and links.
func accountsNamed(t *testing.T, app *harness.App, names ...string) string {
	t.Helper()
	var lines []string
	for _, name := range names {
		user := expect.Value(app.Store.UserByName(t.Context(), name))
		if user == nil {
			continue
		}
		identities := expect.Value(app.Store.IdentitiesOf(t.Context(), user.ID))
		links := expect.Value(app.Links.Count(t.Context(), app.Admin, link.Filter{OwnerID: user.ID}))
		lines = append(lines, fmt.Sprint(expect.Value(showUser(*user, nil)), " ", identities, " links=", links))
		for _, key := range expect.Value(app.Store.Keys(t.Context(), user.ID)) {
			lines = append(lines, expect.Value(showKey(key, "", nil)))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func updateUser(t *testing.T, name string, actor account.Actor, id int64, patch account.UserPatch) mutation {
	t.Helper()
	return mutation{name, func(node *harness.App) (string, error) {
		return showUser(node.Accounts.UpdateUser(t.Context(), actor, id, patch))
	}}
}

func createKey(t *testing.T, name string, actor account.Actor, userID int64) mutation {
	t.Helper()
	return mutation{name, func(node *harness.App) (string, error) {
		return showKey(node.Accounts.CreateKey(t.Context(), actor, account.KeyDraft{UserID: userID, Name: name}))
	}}
}

func revokeKey(t *testing.T, name string, actor account.Actor, id string) mutation {
	t.Helper()
	return mutation{name, func(node *harness.App) (string, error) {
		key, err := node.Accounts.RevokeKey(t.Context(), actor, id, false)
		if err != nil {
			return "", err
		}
		// Each of two revokes must be told the time that stays.
		stored := expect.Value(node.Store.KeyByID(t.Context(), id))
		return fmt.Sprint("the time stays: ", key.RevokedAt.Equal(stored.RevokedAt)), nil
	}}
}

func handOver(t *testing.T, name string, actor account.Actor, from, to int64) mutation {
	t.Helper()
	return mutation{name, func(node *harness.App) (string, error) {
		return showCount(node.Links.HandOver(t.Context(), actor, from, to))
	}}
}

func newUser(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	ctx, admin := t.Context(), app.Admin
	user := expect.Value(app.Accounts.CreateUser(ctx, admin, tag, account.Member))
	renamed := tag + " renamed"
	grant := func(name string, role account.Role) mutation {
		return mutation{"grant as " + string(role), func(node *harness.App) (string, error) {
			return showKey(node.Accounts.Grant(ctx, admin, name, role, account.KeyDraft{Name: "granted"}))
		}}
	}
	return thing{
		state: func() string { return accountsNamed(t, app, tag, renamed) },
		mutations: []mutation{
			updateUser(t, "rename", admin, user.ID, account.UserPatch{Name: &renamed}),
			updateUser(t, "promote", admin, user.ID, account.UserPatch{Role: new(account.Editor)}),
			updateUser(t, "disable", admin, user.ID, account.UserPatch{Disabled: new(true)}),
			updateUser(t, "enable", admin, user.ID, account.UserPatch{Disabled: new(false)}),
			createKey(t, "create a key", admin, user.ID),
			grant(tag, account.Admin),
			grant(renamed, account.Editor),
			{"create a namesake", func(node *harness.App) (string, error) {
				return showUser(node.Accounts.CreateUser(ctx, admin, renamed, account.Member))
			}},
		},
	}
}

func newAdmins(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	admins := [2]account.Actor{app.NewActor(tag+" a", account.Admin), app.NewActor(tag+" b", account.Admin)}
	subject := thing{state: func() string { return accountsNamed(t, app, tag+" a", tag+" b") }}
	for i, admin := range admins {
		other, who := admins[1-i], fmt.Sprint("admin ", i)
		subject.mutations = append(subject.mutations,
			updateUser(t, who+" demotes", admin, other.User.ID, account.UserPatch{Role: new(account.Member)}),
			updateUser(t, who+" disables", admin, other.User.ID, account.UserPatch{Disabled: new(true)}),
			revokeKey(t, who+" revokes", admin, other.Key.ID),
		)
	}
	return subject
}

func newIdentity(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	ctx, admin := t.Context(), app.Admin
	identity := account.Identity{Provider: account.Slack, Subject: tag}
	unseen := account.Identity{Provider: account.SSO, Subject: tag}
	outsider := expect.Value(app.Accounts.Identify(ctx, identity, tag, account.DoorSlack))
	app.Create(outsider, link.Draft{URL: example})
	a := expect.Value(app.Accounts.CreateUser(ctx, admin, tag+" a", account.Member))
	b := expect.Value(app.Accounts.CreateUser(ctx, admin, tag+" b", account.Member))
	join := func(name string, identity account.Identity, to account.User) mutation {
		return mutation{name, func(node *harness.App) (string, error) {
			return showCount(node.Links.JoinIdentity(ctx, admin, identity, to.ID))
		}}
	}
	return thing{
		state: func() string { return accountsNamed(t, app, outsider.User.Name, tag+" (sso)", a.Name, b.Name) },
		mutations: []mutation{
			join("join to a", identity, a),
			join("join to b", identity, b),
			join("join an unseen identity", unseen, outsider.User),
			{"first sign-in", func(node *harness.App) (string, error) {
				actor, err := node.Accounts.Identify(ctx, unseen, tag, account.DoorDashboard)
				return showUser(actor.User, err)
			}},
			updateUser(t, "disable a", admin, a.ID, account.UserPatch{Disabled: new(true)}),
			createKey(t, "create a key", admin, outsider.User.ID),
			handOver(t, "hand over to a", admin, outsider.User.ID, a.ID),
			handOver(t, "hand on from a", admin, a.ID, b.ID),
		},
	}
}

func newKey(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	member := app.NewActor(tag, account.Member)
	return thing{
		state: func() string { return accountsNamed(t, app, tag) },
		mutations: []mutation{
			revokeKey(t, "an admin revokes", app.Admin, member.Key.ID),
			revokeKey(t, "its user revokes", member, member.Key.ID),
			createKey(t, "it makes another", member, 0),
			updateUser(t, "disable its user", app.Admin, member.User.ID, account.UserPatch{Disabled: new(true)}),
		},
	}
}
