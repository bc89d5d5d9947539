package sql

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// Shard is a database that holds a share of the big tables, as the head server reaches it.
type Shard struct {
	Host           string
	Port           int
	User, Password string
	Database       string
}

// Layout is the statements that spread an empty database over shards with MariaDB's Spider engine. The migrations
// run afterwards, as on any database: they find the big tables made, and add the small ones to the head.
type Layout struct {
	// Tables names the tables that are spread.
	Tables []string
	// Shards holds the statements for each shard's database. Head, for the database that Linkfold uses, runs last.
	Shards [][]string
	Head   []string
}

// table is a CREATE TABLE of the migrations whose primary key starts with key.
type table struct{ name, key, columns, options string }

// NewLayout derives the layout from the migrations, for the head's database of this name.
func NewLayout(database string, shards []Shard) (*Layout, error) {
	tables, err := shardedTables(Migrations)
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
	for _, t := range tables {
		partitions := make([]string, partitionCount(len(shards)))
		for i := range partitions {
			shard := i % len(shards)
			layout.Shards[shard] = append(layout.Shards[shard],
				fmt.Sprintf("CREATE TABLE %s_%d (%s) ENGINE = InnoDB%s", t.name, i, t.columns, t.options))
			partitions[i] = fmt.Sprintf(`    PARTITION p%[1]d COMMENT 'srv "%s", table "%s_%[1]d"'`, i, server(shard), t.name)
		}
		layout.Tables = append(layout.Tables, t.name)
		layout.Head = append(layout.Head, fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = Spider%s\nPARTITION BY KEY (%s) (\n%s\n)",
			t.name, t.columns, t.options, t.key, strings.Join(partitions, ",\n")))
	}
	return layout, nil
}

// partitionCount is odd, because the lowest bit of MariaDB's key hash is set twice as often as not. An even number
// of shards gets several partitions each, so that the one left over matters little.
func partitionCount(shards int) int {
	if shards%2 == 1 {
		return shards
	}
	return 4*shards + 1
}

// shardedTables finds the tables that are keyed by a code or a digest. It refuses a migration that changes one in a
// way that it would not carry to the shards.
func shardedTables(migrations fs.FS) ([]table, error) {
	files, err := fs.Glob(migrations, "mysql/*.sql")
	if err != nil {
		return nil, err
	}
	var whole []byte
	for _, file := range files {
		text, err := fs.ReadFile(migrations, file)
		if err != nil {
			return nil, err
		}
		whole = append(append(whole, text...), '\n')
	}
	script := regexp.MustCompile(`\s*--.*`).ReplaceAllString(string(whole), "")
	var (
		create = regexp.MustCompile(`CREATE TABLE IF NOT EXISTS (\w+) \(([^;]*)\) ENGINE ?= ?InnoDB([^;]*);`)
		key    = regexp.MustCompile(`PRIMARY KEY \((code|digest)\b|(?m:^)\s*(code|digest) .*PRIMARY KEY`)
		tables []table
	)
	others := create.ReplaceAllString(script, "")
	for _, match := range create.FindAllStringSubmatch(script, -1) {
		name, columns := match[1], match[2]
		found := key.FindStringSubmatch(columns)
		if found == nil {
			continue
		}
		if regexp.MustCompile(`UNIQUE|AUTO_INCREMENT|REFERENCES`).MatchString(columns) {
			return nil, fmt.Errorf("the table %s has a unique key, a counter or a foreign key, which shards cannot keep", name)
		}
		if regexp.MustCompile(`(?i)\b(TABLE|ON|EXISTS)\s+` + name + `\b`).MatchString(others) {
			return nil, fmt.Errorf("a migration changes the table %s, and the sharded layout does not follow it", name)
		}
		tables = append(tables, table{name: name, key: found[1] + found[2], columns: columns, options: match[3]})
	}
	return tables, nil
}

func quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(text) + "'"
}
