// Package sql embeds the migrations, one folder for each dialect.
package sql

import "embed"

// Release is the release that this source tree is, or will become.
//
// The database keeps in its setting oldest_release the first release that can use it. A migration that only adds
// tables, indexes or columns with defaults leaves that alone, so a rollback still works. Any other must raise it
// to Release.
const Release = "0.1.0"

// Migrations holds mysql/ and sqlite/, in goose's format. MySQL commits each DDL statement by itself, so its
// statements must be safe to run again after a migration was cut off.
//
//go:embed mysql sqlite
var Migrations embed.FS
