package link_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestAliasRace(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	var won, lost atomic.Int32
	expect.AtOnce(32, func(i int) {
		draft := link.Draft{URL: example, Alias: []string{"sale", "SALE", "Sale"}[i%3], Tags: []string{"new"}}
		switch err := nodes[i%2].CreateErr(nodes[0].Admin, draft); {
		case err == nil:
			won.Add(1)
		case fault.Is(err, fault.AliasTaken):
			lost.Add(1)
		default:
			t.Error(err)
		}
	})
	expect.Equal(t, "winners and losers", [2]int32{won.Load(), lost.Load()}, [2]int32{1, 31})
}

func TestAliases(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	for alias, cause := range map[string]string{
		"a?b=c": "'?'", "graphql": "kept", "GraphQL": "kept", "-x": "start with -", "a b": "' '",
		"a+": "+", "a.": "end with", ".a": "start or", "a/": "end with", "/a": "start or", "a//b": "empty part",
		"a/../b": "dots alone", "a/\u0301": "contain", "-/a": "start with -", "robots.txt": "kept", "a/b c": "' '",
		" ": "blank", "\u3164": "contain", "\u0301a": "contain", "a\u202eb": "contain", strings.Repeat("é", 65): "64",
	} {
		err := core.CreateErr(core.Admin, link.Draft{URL: example, Alias: alias})
		coretest.Refused(t, err, fault.InvalidAlias, cause)
	}
	for alias, twin := range map[string]string{
		"SALE": "Sale", "caf\u00e9": "CAFE\u0301", "Straße": "STRASSE", "短链": "短链", "हिन्दी": "हिन्दी", "❤️": "❤",
		"👩‍👩‍👧":        "👩👩👧",
		"team/on-call": "Team/On-Call", "v1.2": "V1.2", "docs/v1.2/a.pdf": "DOCS/v1.2/a.PDF",
		"a_b-9": "A_B-9", strings.Repeat("🎉", 64): strings.Repeat("🎉", 64),
	} {
		l := core.Create(core.Admin, link.Draft{URL: example + "x", Alias: alias})
		expect.Equal(t, "code", l.Code, alias)
		coretest.Refused(t, core.CreateErr(core.Admin, link.Draft{URL: example, Alias: twin}), fault.AliasTaken, "taken")
		redirects(t, core.Visit(alias), l.URL)
		redirects(t, core.Visit(twin), l.URL)
		expect.Equal(t, "found by "+twin, expect.Value(core.Links.Find(t.Context(), core.Admin, twin, "")).Key, l.Key)
		expect.Equal(t, "found by its short URL", expect.Value(core.Links.Find(t.Context(), core.Admin, l.ShortURL, "")).Key,
			l.Key)
	}
}
