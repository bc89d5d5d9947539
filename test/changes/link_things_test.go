package changes

import (
	"fmt"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/webhook"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func showLink(l *link.Link, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return fmt.Sprint(l.URL, " ", l.Title, l.Tags, l.Rules, " permanent=", l.Permanent, " ", l.Status,
		" takenDown=", l.TakenDown, " of ", l.Owner.Name, " version=", l.Version), nil
}

// linkState describes a link, or says that there is none.
func linkState(l *link.Link, err error) string {
	if fault.Is(err, fault.NotFound) {
		return "no link"
	}
	return expect.Value(showLink(l, err))
}

func newLink(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	owner := app.NewActor(tag, account.Member)
	key := app.Create(owner, link.Draft{URL: example}).Key
	edit := func(name string, patch link.Patch) mutation {
		return mutation{name, func(node *harness.App) (string, error) {
			return showLink(node.Links.Update(t.Context(), owner, key, patch))
		}}
	}
	subject := linkLife(t, app, owner, key)
	subject.mutations = append(subject.mutations,
		edit("change the destination", link.PatchOf(link.Draft{URL: example + "new"})),
		edit("tag", link.PatchOf(link.Draft{Tags: []string{"tagged"}})),
		edit("make permanent", link.PatchOf(link.Draft{Switches: link.Switches{Permanent: true}})),
		edit("route iPhones", link.PatchOf(link.Draft{Rules: []link.Rule{{URL: example + "ios", System: "iOS"}}})),
		edit("split", link.PatchOf(link.Draft{Rules: []link.Rule{{URL: example + "b", Weight: 50}}})),
	)
	return subject
}

func newArchivedLink(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	owner := app.NewActor(tag, account.Member)
	key := app.Create(owner, link.Draft{URL: example}).Key
	expect.Value(app.Links.Archive(t.Context(), owner, key))
	return linkLife(t, app, owner, key)
}

// linkLife has the mutations whose effect depends on whether a link is archived.
func linkLife(t *testing.T, app *harness.App, owner account.Actor, key link.Key) thing {
	t.Helper()
	ctx, admin := t.Context(), app.Admin
	return thing{
		state: func() string { return linkState(app.Links.Get(ctx, admin, key)) },
		mutations: []mutation{
			{"archive", func(node *harness.App) (string, error) {
				return showLink(node.Links.Archive(ctx, owner, key))
			}},
			{"take down", func(node *harness.App) (string, error) {
				return showLink(node.Links.TakeDown(ctx, admin, key))
			}},
			{"delete", func(node *harness.App) (string, error) { return "", node.Links.Delete(ctx, owner, key) }},
			{"restore", func(node *harness.App) (string, error) {
				return showLink(node.Links.Restore(ctx, owner, key, link.Patch{}))
			}},
			{"give a title", func(node *harness.App) (string, error) {
				return showLink(node.Links.Update(ctx, owner, key, link.PatchOf(link.Draft{Title: "Title"})))
			}},
			handOver(t, "hand over", admin, owner.User.ID, admin.User.ID),
		},
	}
}

func showDomain(domain domain.Domain, err error) (string, error) {
	return fmt.Sprintf("%s %+v", domain.URL, domain.Fallbacks), err
}

func newDomain(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	ctx, admin := t.Context(), app.Admin
	name, other := tag+".test", tag+".other.test"
	id := expect.Value(app.Domains.Add(ctx, admin, name, domain.Patch{})).ID
	update := func(what string, patch domain.Patch) mutation {
		return mutation{what, func(node *harness.App) (string, error) {
			return showDomain(node.Domains.Update(ctx, admin, name, patch))
		}}
	}
	add := func(what, name string, patch domain.Patch) mutation {
		return mutation{what, func(node *harness.App) (string, error) {
			return showDomain(node.Domains.Add(ctx, admin, name, patch))
		}}
	}
	return thing{
		state: func() string {
			state := []string{linkState(app.Links.Get(ctx, admin, link.Key{DomainID: id, Code: "first"}))}
			for _, domain := range expect.Value(app.Store.Domains(ctx)) {
				if strings.HasPrefix(domain.Name, tag) {
					state = append(state, fmt.Sprintf("%s %+v", domain.Name, domain.Fallbacks))
				}
			}
			return strings.Join(state, "; ")
		},
		mutations: []mutation{
			update("send its root to another", domain.Patch{RootURL: new("http://" + other + "/")}),
			update("set the URL for unknown codes", domain.Patch{NotFoundURL: new(example)}),
			add("add it again", name, domain.Patch{ExpiredURL: new(example)}),
			add("add another that leads to it", other, domain.Patch{RootURL: new("http://" + name + "/")}),
			{"remove", func(node *harness.App) (string, error) {
				return "", node.Domains.Remove(ctx, admin, name)
			}},
			{"create a link", func(node *harness.App) (string, error) {
				l, _, err := node.Links.Create(ctx, admin, link.Draft{URL: example, Alias: "first", Domain: name})
				return showLink(l, err)
			}},
		},
	}
}

func newBlockedHost(t *testing.T, app *harness.App, tag string) thing {
	t.Helper()
	ctx, host := t.Context(), tag+".example"
	first := expect.Value(app.Domains.BlockHost(ctx, app.Admin, host, "first"))
	show := func(blocked domain.BlockedHost, err error) (string, error) {
		return fmt.Sprint(blocked.Reason, " since the first block: ", blocked.CreatedAt.Equal(first.CreatedAt)), err
	}
	block := func(reason string) mutation {
		return mutation{"block " + reason, func(node *harness.App) (string, error) {
			return show(node.Domains.BlockHost(ctx, app.Admin, host, reason))
		}}
	}
	return thing{
		state: func() string {
			for _, blocked := range expect.Value(app.Domains.BlockedHosts(ctx, app.Admin)) {
				if blocked.Host == host {
					return expect.Value(show(blocked, nil))
				}
			}
			return "not blocked"
		},
		mutations: []mutation{
			block(""),
			block("for phishing"),
			{"unblock", func(node *harness.App) (string, error) {
				return "", node.Domains.UnblockHost(ctx, app.Admin, host)
			}},
		},
	}
}

func showWebhook(hook webhook.Webhook, err error) (string, error) {
	return fmt.Sprint(hook.URL, " ", hook.Events, " paused=", hook.Paused), err
}

// silentReceiver is never called, since no link is made while it is a webhook's URL.
func silentReceiver(app *harness.App) string { return app.URL + "/-/hook" }

func newWebhook(t *testing.T, app *harness.App, _ string) thing {
	t.Helper()
	ctx, admin := t.Context(), app.Admin
	hook, first, err := app.Webhooks.Create(ctx, admin, webhook.Draft{URL: silentReceiver(app)})
	expect.NoError(t, err)
	update := func(name string, patch webhook.Patch) mutation {
		return mutation{name, func(node *harness.App) (string, error) {
			return showWebhook(node.Webhooks.Update(ctx, admin, hook.ID, patch))
		}}
	}
	return thing{
		state: func() string {
			for _, stored := range expect.Value(app.Store.Webhooks(ctx)) {
				if stored.ID == hook.ID {
					return fmt.Sprint(expect.Value(showWebhook(stored.Webhook, nil)), stored.Secret == first,
						stored.FormerSecret == first)
				}
			}
			return "no webhook"
		},
		discard: func() { expect.Value(app.Store.RemoveWebhook(ctx, hook.ID)) },
		mutations: []mutation{
			update("move", webhook.Patch{URL: new(silentReceiver(app) + "/moved")}),
			update("choose events", webhook.Patch{Events: &[]webhook.Event{webhook.LinkDeleted}}),
			update("pause", webhook.Patch{Paused: new(true)}),
			{"retry", func(node *harness.App) (string, error) {
				return showWebhook(node.Webhooks.Retry(ctx, admin, hook.ID))
			}},
			{"rotate", func(node *harness.App) (string, error) {
				rotated, _, err := node.Webhooks.RotateSecret(ctx, admin, hook.ID)
				return showWebhook(rotated, err)
			}},
			{"delete", func(node *harness.App) (string, error) {
				return "", node.Webhooks.Delete(ctx, admin, hook.ID)
			}},
		},
	}
}
