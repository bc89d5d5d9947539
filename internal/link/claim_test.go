package link_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/code"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestGeneratedCodesSkipTakenOnesAndMatchExactly(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{CodeScheme: "sequential"})
	// The alias takes ID 1 for itself.
	core.Create(core.Admin, link.Draft{URL: example + "alias", Alias: "000002"})
	expect.Equal(t, "the next code", core.Create(core.Admin, link.Draft{URL: example + "next"}).Code > "000002", true)
	redirects(t, core.Visit("000002"), example+"alias")

	results := expect.Value(core.Links.Import(t.Context(), core.Admin, []link.Record{
		{Code: "aB3xK", Draft: link.Draft{URL: example + "1"}},
		{Code: "Ab3Xk", Draft: link.Draft{URL: example + "2"}},
		{Draft: link.Draft{URL: example + "3", Alias: "ab3xk"}},
		{Code: "AB3XK", Draft: link.Draft{URL: example + "4"}},
	}))
	coretest.Refused(t, results[3].Err, fault.AliasTaken, "AB3XK")
	for code, path := range map[string]string{"aB3xK": "1", "Ab3Xk": "2", "ab3xk": "3", "AB3XK": "3"} {
		redirects(t, core.Visit(code), example+path)
	}
}

func TestProtectedLinksGetUnguessableCodes(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{CodeScheme: "sequential"})
	for _, draft := range []link.Draft{
		{Password: "x"}, {MaxClicks: new(1)}, {ActiveFrom: new(core.Clock.Now().Add(time.Hour))},
		{Switches: link.Switches{SignInRequired: true}},
	} {
		draft.URL = example
		if code := core.Create(core.Admin, draft).Code; len(code) < 12 || strings.HasPrefix(code, "0000") {
			t.Errorf("%+v got the code %s", draft, code)
		}
	}
}

func TestRudeCodesAreSkipped(t *testing.T) {
	t.Parallel()
	// About one code in 600 is rude, and one in 250 of those for protected links.
	const batches = 2
	for _, scheme := range []string{"shuffled", "random", "murmur", "md5", "protected"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			draft := link.Draft{}
			if scheme == "protected" {
				scheme = "sequential"
				draft.MaxClicks = new(1)
			}
			core := coretest.StartWith(t, coretest.Options{CodeScheme: scheme})
			for batch := range batches {
				for _, l := range createNumbered(t, core, draft, batch*link.MaxBatch, link.MaxBatch) {
					if code.IsRude(l.Code) {
						t.Errorf("%s was issued", l.Code)
					}
				}
			}
		})
	}
}

func createNumbered(t *testing.T, core *coretest.Core, draft link.Draft, first, count int) []*link.Link {
	t.Helper()
	var drafts []link.Draft
	for i := range count {
		draft.URL = fmt.Sprint(example, first+i)
		drafts = append(drafts, draft)
	}
	var links []*link.Link
	for _, result := range expect.Value(core.Links.CreateMany(t.Context(), core.Admin, drafts)) {
		expect.NoError(t, result.Err)
		links = append(links, result.Link)
	}
	return links
}

func TestASequencePassesOverRudeCodes(t *testing.T) {
	t.Parallel()
	const ass = 36*62*62 + 54*62 + 54
	// The first is one rude code. The second starts a run of 238,328, more than one create could step through.
	for _, firstRude := range []uint64{ass, ass * 62 * 62 * 62} {
		core := coretest.StartWith(t, coretest.Options{CodeScheme: "sequential"})
		expect.NoError(t, core.Store.SkipIDs(t.Context(), firstRude-100))
		links := createNumbered(t, core, link.Draft{}, 0, 300)
		if links[0].Serial >= firstRude {
			t.Fatalf("the sequence began at %d, past %d", links[0].Serial, firstRude)
		}
		issued := map[string]bool{}
		for _, l := range links {
			if issued[l.Code] || strings.Contains(strings.ToLower(l.Code), "ass") {
				t.Errorf("%s was issued", l.Code)
			}
			issued[l.Code] = true
		}
	}
}

func TestADeletedLinksAliasSaysSo(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	owner := core.NewActor("owner", account.Member)
	other := core.NewActor("other", account.Member)
	deleted := core.Create(owner, link.Draft{URL: "https://secret.example/", Alias: "Gone"})
	expect.NoError(t, core.Links.Delete(t.Context(), owner, deleted.Key))
	archived := core.Create(owner, link.Draft{URL: "https://secret.example/", Alias: "kept"})
	expect.Value(core.Links.Archive(t.Context(), owner, archived.Key))

	for _, actor := range []account.Actor{owner, other} {
		for alias, wasDeleted := range map[string]bool{"Gone": true, "gONE": true, "kept": false, "KEPT": false} {
			_, _, createErr := core.Links.Create(t.Context(), actor, link.Draft{URL: example, Alias: alias})
			records := []link.Record{{Code: alias, Draft: link.Draft{URL: example}}}
			for _, err := range []error{
				createErr,
				expect.Value(core.Links.CheckImport(t.Context(), actor, records))[0].Err,
				expect.Value(core.Links.Import(t.Context(), actor, records))[0].Err,
			} {
				coretest.Refused(t, err, fault.AliasTaken, alias)
				message := err.Error()
				expect.Equal(t, message+" says deleted", strings.Contains(message, "was deleted"), wasDeleted)
				expect.Equal(t, message+" tells more", strings.Contains(message, "secret") ||
					strings.Contains(message, "owner"), false)
			}
		}
	}

	twins := []link.Draft{{URL: example, Alias: "twin"}, {URL: example, Alias: "twin"}}
	coretest.Refused(t, expect.Value(core.Links.CreateMany(t.Context(), owner, twins))[1].Err,
		fault.AliasTaken, "Choose another")
}
