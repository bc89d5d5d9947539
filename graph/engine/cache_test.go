package engine

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

func newTestEngine() *Engine {
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: `type Query { sum(of: [Int!]): Int } type Mutation { set(password: String): Int }`})
	return New(&graphql.ExecutableSchemaMock{SchemaFunc: func() *ast.Schema { return schema }}, Options{})
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestCachesAreBoundedInBytes(t *testing.T) {
	e := newTestEngine()
	before := liveBytes()
	// The first kind has the heaviest tree for its text; the second fills the persisted queries.
	for text, count := range map[string]int{"{ sum(of: [" + strings.Repeat("1,", 2000) + "]) }": 100, "{ sum }" + strings.Repeat(" ", 60<<10): 500} {
		for i := range count {
			query := fmt.Sprint("query Q", i, text)
			persisted := map[string]any{"version": 1, "sha256Hash": fmt.Sprintf("%x", sha256.Sum256([]byte(query)))}
			if _, errs := e.Prepare(t.Context(), &graphql.RawParams{Query: query, Extensions: map[string]any{"persistedQuery": persisted}}); errs != nil {
				t.Fatal(errs)
			}
		}
	}
	e.documents.CleanUp()
	e.persisted.CleanUp()
	if grown := liveBytes() - before; grown > documentCacheBytes+persistedCacheBytes {
		t.Errorf("the caches hold %d bytes", grown)
	}
	if e.documents.EstimatedSize() == 0 || e.persisted.EstimatedSize() == 0 {
		t.Error("a cache holds nothing")
	}
}

func TestOnlyQueriesThatRecurAreCached(t *testing.T) {
	e := newTestEngine()
	for query, want := range map[string]bool{
		`{ sum }`: true,
		`mutation($p: String) { set(password: $p) }`: true,
		`mutation { set(password: "secret") }`:       false,
	} {
		first, _ := e.document(query)
		second, errs := e.document(query)
		if errs != nil || (first == second) != want {
			t.Errorf("%s: cached %t, errors %v", query, first == second, errs)
		}
	}
}
