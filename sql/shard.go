package sql

import (
	"fmt"
	"regexp"
	"strings"
)

// layoutVersion is the last migration whose tables are part of a Layout. It never changes, so every sharded
// installation starts from the same tables, and later migrations treat old and new ones alike.
const layoutVersion = 5

// Shard is a database that holds a share of the big tables, as the head server reaches it.
type Shard struct {
	Host           string
	Port           int
	User, Password string
	Database       string
}

// Layout is the statements that spread an empty database over shards with MariaDB's Spider engine. The migrations
// run afterwards, as on any database: they find the big tables made, add the small ones to the head, and carry
// each later change to the shards.
type Layout struct {
	// Shards holds the statements for each shard's database. Head, for the database that Linkfold uses, runs last.
	Shards [][]string
	Head   []string
}

// NewLayout derives the layout from the migrations, for the head's database of this name.
func NewLayout(database string, shards []Shard) (*Layout, error) {
	tables, err := layoutTables()
	if err != nil {
		return nil, err
	}
	layout := &Layout{Shards: make([][]string, len(shards))}
	// Server names are shared by all of the head's databases.
	server := func(shard int) string {
		return fmt.Sprintf("%s_%d", regexp.MustCompile(`\W`).ReplaceAllString(database, "_"), shard)
	}
	for i, shard := range shards {
		layout.Head = append(layout.Head, fmt.Sprintf(
			"CREATE SERVER `%s` FOREIGN DATA WRAPPER mysql OPTIONS (HOST %s, PORT %d, USER %s, PASSWORD %s, DATABASE %s)",
			server(i), quote(shard.Host), shard.Port, quote(shard.User), quote(shard.Password), quote(shard.Database)))
	}
	servers := make([]string, partitionCount(len(shards)))
	for i := range servers {
		servers[i] = server(i % len(shards))
	}
	for _, t := range tables {
		for i := range servers {
			shard := i % len(shards)
			layout.Shards[shard] = append(layout.Shards[shard], "CREATE TABLE "+t.onShard(i))
		}
		layout.Head = append(layout.Head, "CREATE TABLE "+t.onHead(servers))
	}
	return layout, nil
}

func layoutTables() ([]shardedTable, error) {
	scripts, err := Scripts(Migrations, "mysql")
	if err != nil {
		return nil, err
	}
	var tables []shardedTable
	for _, script := range scripts {
		if script.Version > layoutVersion {
			break
		}
		for _, statement := range script.statements() {
			table, sharded := parseShardedTable(statement)
			if sharded {
				tables = append(tables, table)
			}
		}
	}
	return tables, nil
}

// partitionCount is odd, because the lowest bit of MariaDB's key hash is set twice as often as not. An even number
// of shards gets several partitions each, so that the one left over matters little.
func partitionCount(shards int) int {
	if shards%2 == 1 {
		return shards
	}
	return 4*shards + 1
}

func quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(text) + "'"
}
