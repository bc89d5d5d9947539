package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestEveryFieldIsStored(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	made := core.Create(core.Admin, link.Draft{
		URL: example, Alias: "Füll", Title: "  Q3\nplan 💙 ", Tags: []string{"Ads", " ads", "", "a, b"}, Password: "x",
		Switches:   link.Switches{ForwardQuery: true},
		ActiveFrom: new(time.Date(2040, 1, 1, 0, 0, 0, 999, time.UTC)),
		ExpiresAt:  new(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)),
		MaxClicks:  new(5), Rules: []link.Rule{{
			URL: "example.org", System: "ios", Language: "pt_br", Country: "uk", Weight: 10,
		}},
	})
	expect.Equal(t, "cleaned", fmt.Sprintf("%s|%q|%v", made.Title, made.Tags, made.Rules),
		`Q3 plan 💙|["Ads" "a, b"]|[iOS, pt-BR, GB, 10% → https://example.org]`)
	if diff := cmp.Diff(made, expect.Value(core.Links.Get(t.Context(), core.Admin, made.Key))); diff != "" {
		t.Errorf("read back (-made +read):\n%s", diff)
	}
}

func TestAnEditPassesTheChecksOfACreate(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	now, l := core.Clock.Now(), core.Create(core.Admin, link.Draft{URL: example})
	many := make([]string, link.MaxTags+1)
	for i := range many {
		many[i] = fmt.Sprint(i)
	}
	for cause, draft := range map[string]link.Draft{
		"already passed":  {ExpiresAt: new(now.Add(-time.Second))},
		"after the start": {ActiveFrom: new(now.Add(2 * time.Hour)), ExpiresAt: new(now.Add(time.Hour))},
		"out of range":    {ExpiresAt: &time.Time{}},
		"between 1":       {MaxClicks: new(0)},
		"permanent":       {Switches: link.Switches{Permanent: true}, MaxClicks: new(1)},
		"500 characters":  {Title: strings.Repeat("é", 501)},
		"not text":        {Title: "a\x00b"},
		"at most 30 tags": {Tags: many},
		"72 bytes":        {Password: strings.Repeat("x", 73)},
		"Give a system":   {Rules: []link.Rule{{URL: example}}},
		"more than 100%":  {Rules: []link.Rule{{URL: example, Weight: 60}, {URL: example, Weight: 50}}},
		"KiB together":    {Rules: slices.Repeat([]link.Rule{{URL: example + strings.Repeat("a", 20_000), Weight: 1}}, 2)},
		"country code":    {Rules: []link.Rule{{URL: example, Country: "Germany"}}},
	} {
		draft.URL = example
		coretest.Refused(t, core.CreateErr(core.Admin, draft), fault.InvalidInput, cause)
		_, err := core.Links.Update(t.Context(), core.Admin, l.Key, link.PatchOf(draft, link.Fields()...))
		coretest.Refused(t, err, fault.InvalidInput, cause)
	}
	expect.Equal(t, "changes made", expect.Value(core.Links.Get(t.Context(), core.Admin, l.Key)).Version, 0)
}
