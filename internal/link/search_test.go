package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// searched lists the codes on all pages of a search, oldest first.
func searched(t *testing.T, core *coretest.Core, actor account.Actor, text string) string {
	t.Helper()
	query := link.Query{Filter: link.Filter{Search: text}, Order: link.Oldest}
	return strings.Join(pages(t, core, actor, query, func() {}), " ")
}

func TestASearchPutsTheLinkThatItNamesFirst(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	expect.Value(core.Domains.Add(ctx, core.Admin, "go", domain.Patch{}))
	others := slices.Repeat([]link.Draft{{URL: example + "sale/shoes", ForceNew: true}}, 95)
	expect.Value(core.Links.CreateMany(ctx, core.Admin, others))
	sale := core.Create(core.Admin, link.Draft{URL: example + "spring", Alias: "sale"})
	expect.Value(core.Links.CreateMany(ctx, core.Admin, others))

	bare := strings.TrimPrefix(sale.ShortURL, "http://")
	for _, text := range []string{
		sale.ShortURL, bare, sale.ShortURL + "+", sale.ShortURL + ".", bare + "/", sale.ShortURL + "?utm_source=x",
		coretest.BaseURL + "/SALE", "sale", " Sale ", "/sale",
	} {
		for _, order := range []link.Order{link.Newest, link.Oldest, link.MostClicked} {
			query := link.Query{Filter: link.Filter{Search: text}, Order: order, First: 2}
			page := expect.Value(core.Links.List(ctx, core.Admin, query))
			expect.Equal(t, fmt.Sprintf("the first for %q by %s", text, order), page.Links[0].Key, sale.Key)
		}
		expect.Equal(t, "the count for "+text, expect.Value(core.Links.Count(ctx, core.Admin, link.Filter{Search: text})),
			191)
	}
	ranOn := link.Query{Filter: link.Filter{Search: sale.ShortURL + "&fbclid=1"}, First: 1}
	expect.Equal(t, "with text that ran into it", expect.Value(core.Links.List(ctx, core.Admin, ranOn)).Links[0].Key,
		sale.Key)
	all := searched(t, core, core.Admin, sale.ShortURL)
	expect.Equal(t, "links on all pages", len(strings.Fields(all)), 191)
	expect.Equal(t, "different links", len(slices.Compact(slices.Sorted(strings.FieldsSeq(all)))), 191)
	expect.Equal(t, "a walk", walkedCodes(t, core, link.Filter{Search: sale.ShortURL}), all)
	expect.Equal(t, "for another member", searched(t, core, core.NewActor("member", account.Member), sale.ShortURL), "")
	expect.Equal(t, "under a tag",
		expect.Value(core.Links.Count(ctx, core.Admin, link.Filter{Search: "sale", Tag: "none"})), 0)

	elsewhere := core.Create(core.Admin, link.Draft{URL: example, Alias: "Sale", Domain: "go"})
	for text, want := range map[string][]link.Key{
		"go/sale": {elsewhere.Key}, sale.ShortURL: {sale.Key}, "sale": {elsewhere.Key, sale.Key},
	} {
		page := expect.Value(core.Links.List(ctx, core.Admin,
			link.Query{Filter: link.Filter{Search: text}, First: len(want)}))
		for i, key := range want {
			expect.Equal(t, fmt.Sprintf("link %d for %s", i, text), page.Links[i].Key, key)
		}
	}
}

func TestASearchFindsADestinationAsItWasPasted(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	for alias, pasted := range map[string]string{
		"unicode": "https://münchen.de/rathaus",
		"port":    "https://Port.example:443/a",
		"spaces":  example + strings.Repeat("annual report ", 20) + "2030.pdf",
		"long":    example + "long?q=" + strings.Repeat("a%20", 600),
		"longest": example + strings.Repeat("_", domain.MaxURLBytes-len(example)),
	} {
		core.Create(core.Admin, link.Draft{URL: pasted[:len(pasted)-1] + "x", Alias: "near-" + alias})
		core.Create(core.Admin, link.Draft{URL: pasted, Alias: alias})
		expect.Equal(t, alias, searched(t, core, core.Admin, pasted), alias)
	}
	for _, text := range []string{strings.Repeat("a", 2049), "Note: " + strings.Repeat("word ", 16)} {
		query := link.Query{Filter: link.Filter{Search: text}}
		coretest.Refused(t, expect.ErrorOf(core.Links.List(t.Context(), core.Admin, query)), fault.InvalidInput, "16 words")
	}
}

func TestPagesCrossFromNamedLinksToTheOthers(t *testing.T) {
	t.Parallel()
	// The named links end with a page, or just after one. Over 500 are too many to be read by key.
	for named, pageSize := range map[int]int{3: 3, 4: 3, 501: 100, 504: 84} {
		t.Run(fmt.Sprint(named), func(t *testing.T) {
			t.Parallel()
			core := coretest.Start(t)
			tags := []string{"all"}
			core.Create(core.Admin, link.Draft{URL: example + "page/before", Alias: "before", Tags: tags})
			same := slices.Repeat([]link.Draft{{URL: example + "page", ForceNew: true, Tags: tags}}, named)
			var want []string
			for _, result := range expect.Value(core.Links.CreateMany(t.Context(), core.Admin, same)) {
				want = append(want, result.Link.Code)
			}
			core.Create(core.Admin, link.Draft{URL: example + "page/after", Alias: "after", Tags: tags})
			expect.Value(core.Links.Archive(t.Context(), core.Admin, link.Key{Code: want[1]}))
			want = append(want, "before", "after")
			for _, tag := range []string{"", "all"} {
				filter := link.Filter{Search: example + "page", Tag: tag, IncludeArchived: true}
				got := pages(t, core, core.Admin, link.Query{Filter: filter, Order: link.Oldest, First: pageSize}, func() {})
				expect.Equal(t, "by the tag "+tag, fmt.Sprint(got), fmt.Sprint(want))
			}
		})
	}
}

func TestASearchIgnoresAccentsAndReadsTags(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	for _, draft := range []link.Draft{
		{Alias: "l1", Title: "Café Résumé", Tags: []string{"Été 2030", "press"}},
		{Alias: "l2", Title: "cafe"},
		{Alias: "l3", URL: "https://münchen.de/100%/Straße"},
		{Alias: "l4", Title: "Łódź İstanbul Ελλάδας ёлка"},
		{Alias: "l5", Title: "ガイド कुल 한국어 мой"},
		{Alias: "l6", Title: "カイト कल мои"},
	} {
		if draft.URL == "" {
			draft.URL = example
		}
		core.Create(core.Admin, draft)
	}
	for text, want := range map[string]string{
		"cafe resume": "l1", "CAFÉ": "l1 l2", "cafe\u0301 ＲＥＳＵＭＥ": "l1", "press": "l1", "ete 2030": "l1",
		"münchen": "l3", "MUNCHEN.de": "l3", "xn--mnchen": "l3", "strasse": "l3", "https://münchen.de/100": "l3",
		"lodz istanbul": "l4", "ΕΛΛΑΔΑΣ": "l4", "елка": "l4",
		"ガイド": "l5", "ｶﾞｲﾄﾞ": "l5", "カイト": "l6", "कुल": "l5", "कल": "l6", "국어": "l5", "мой": "l5",
	} {
		expect.Equal(t, text, searched(t, core, core.Admin, text), want)
	}
	expect.Value(core.Links.Update(t.Context(), core.Admin, link.Key{Code: "l1"},
		link.PatchOf(link.Draft{Tags: []string{"radio"}})))
	expect.Equal(t, "a tag that was removed", searched(t, core, core.Admin, "press"), "")
	expect.Equal(t, "a tag that was added", searched(t, core, core.Admin, "radio"), "l1")
}
