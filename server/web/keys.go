package web

import (
	"net/url"
	"slices"
	"strings"

	"linkfold/internal/account"
)

const keysPath = "/-/keys"

type keysPage struct {
	page
	Keys  []account.Key
	Pager pager
	// Secret belongs to the key that was just made.
	Secret string
}

func (d *dashboard) showKeys(r *request) error { return d.renderKeys(r, "") }

func (d *dashboard) renderKeys(r *request, secret string) error {
	keys, err := d.Accounts.Keys(r.Context(), r.actor)
	if err != nil {
		return err
	}
	p := &keysPage{page: page{Title: "API keys", Section: "keys", Form: newForm(r.URL.Query())}, Secret: secret}
	p.Keys, p.Pager = narrow(r, liveFirst(r, keys), func(k account.Key) string { return k.ID + " " + k.Name + " " + k.User.Name })
	return d.render(r, "keys", p)
}

func liveFirst(r *request, keys []account.Key) []account.Key {
	live := slices.DeleteFunc(slices.Clone(keys), func(k account.Key) bool { return !k.Live(r.now) })
	return append(live, slices.DeleteFunc(keys, func(k account.Key) bool { return k.Live(r.now) })...)
}

type keyFormPage struct {
	page
	People []string
}

func (d *dashboard) showNewKey(r *request) error {
	if err := r.actor.MayWrite(); err != nil {
		return err
	}
	return d.renderNewKey(r, newForm(url.Values{"kind": {"full"}, "user": {r.URL.Query().Get("user")}}))
}

func (d *dashboard) renderNewKey(r *request, f *form) error {
	people, err := d.people(r)
	if err != nil {
		return err
	}
	return d.render(r, "key-new", &keyFormPage{page: page{Title: "New API key", Section: "keys", Form: f}, People: people})
}

// createKey answers with the secret itself, which must not travel in an address or a cookie.
func (d *dashboard) createKey(r *request) error {
	f := r.form
	draft := account.KeyDraft{
		Name:        f.text("name"),
		ReadOnly:    f.Get("kind") == "readOnly",
		Publishable: f.Get("kind") == "publishable",
		ExpiresAt:   f.moment("expiresAt", r.zone),
	}
	if draft.Publishable {
		draft.Origins, draft.Hosts = f.words("origins"), f.words("hosts")
	}
	if f.text("user") != "" {
		user, err := d.namedUser(r, f, "user")
		if err != nil {
			return err
		}
		draft.UserID = user.ID
	}
	return f.submit(func() error {
		_, secret, err := d.Accounts.CreateKey(r.Context(), r.actor, draft)
		if err != nil {
			return err
		}
		r.standFor(keysPath)
		return d.renderKeys(r, secret)
	}, func() error { return d.renderNewKey(r, f) })
}

func (d *dashboard) revokeKey(r *request) error {
	key, err := d.Accounts.RevokeKey(r.Context(), r.actor, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.redirect(keysPath, strings.TrimSpace("Revoked the key "+key.Name))
}
