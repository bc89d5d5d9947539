package sql

import (
	"slices"
	"strings"
	"testing"
)

func TestTheBigTablesAreSharded(t *testing.T) {
	layout, err := NewLayout("my-links", []Shard{{Password: `it's\`}, {}})
	if err != nil {
		t.Fatal(err)
	}
	var tables []string
	for _, statement := range layout.Head {
		if strings.HasPrefix(statement, "CREATE TABLE ") {
			tables = append(tables, strings.Fields(statement)[2])
		}
	}
	for _, name := range []string{
		"codes", "links", "links_archive", "digests", "link_tags", "link_history", "click_totals", "click_sums",
	} {
		if !slices.Contains(tables, name) {
			t.Errorf("%s is not among %v", name, tables)
		}
	}
	if slices.Contains(tables, "change_log") || slices.Contains(tables, "id_tickets") {
		t.Errorf("a table that must stay on the head is among %v", tables)
	}
	if got := layout.Head[0]; !strings.Contains(got, "`my_links_0`") || !strings.Contains(got, `PASSWORD 'it''s\\'`) {
		t.Errorf("got %s", got)
	}
}
