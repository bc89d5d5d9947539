package store

import (
	"fmt"
	"testing"
	"time"

	"linkfold/internal/link"
	"linkfold/test/expect"
)

func TestLinksWithTheFirstReleasesWordsAreFound(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	settings := link.Settings{URL: "https://xn--mnchen-3ya.de/", Title: "Café Résumé", Tags: []string{"Press", "Été"}}
	links := []*link.Link{
		{Key: link.Key{Code: "cv"}, Settings: settings},
		{Key: link.Key{Code: "cv", DomainID: 7}, Settings: settings, ArchivedAt: time.Unix(1, 0)},
	}
	expect.NoError(t, r.store.transact(ctx, func(tx *Tx) error { return tx.addLinks(ctx, links) }))
	r.exec("UPDATE links SET words = 'cv café résumé'")
	r.exec("UPDATE links_archive SET words = 'cv café résumé'")
	wantFound := func(want int64) {
		t.Helper()
		for _, word := range []string{"resume", "press", "ete", "munchen"} {
			selection := link.Selection{Search: link.Search{Words: []string{word}}, IncludeArchived: true}
			got, err := r.store.CountLinks(ctx, selection)
			expect.NoError(t, err)
			if got != want {
				t.Errorf("%s finds %d links, want %d", word, got, want)
			}
		}
	}
	wantFound(0)

	// The rig's database is up to date, so the migration runs under a later number.
	again := dataMigrations()[0]
	again.Version = 900
	r.data = []migration{again}
	expect.NoError(t, r.migrate(ctx, r.store))
	wantFound(2)
}

func TestCodesThatWereImportedWithASlashJoinTheirNests(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	claims := []link.Claim{{Key: link.Key{Code: "zz/v1/Guide"}}, {Key: link.Key{Code: "ZZ/faq"}}}
	for i := range codesPerBatch {
		claims = append(claims, link.Claim{Key: link.Key{Code: fmt.Sprint("plain", i)}})
	}
	expect.NoError(t, r.store.transact(ctx, func(tx *Tx) error { return tx.addClaims(ctx, claims) }))

	// It runs twice, as it may after a crash.
	for version := range 2 {
		r.data = append(r.data, dataMigration(900+version, "again", nestImportedCodes))
	}
	expect.NoError(t, r.migrate(ctx, r.store))
	for code, want := range map[string]int{"zz": 2, "zz/v1": 1, "plain1": 0} {
		key := link.Key{Code: code}.NestKey()
		targets := expect.Value(r.store.Targets(ctx, []link.Key{key}))
		expect.Equal(t, "the codes beneath "+code, len(targets[key].Nest.Fingerprints), want)
	}
}
