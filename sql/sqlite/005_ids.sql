-- +goose Up
-- AUTOINCREMENT issues the links' IDs from here: each row is a ticket for a
-- short run of them. Only the newest rows are kept.
CREATE TABLE IF NOT EXISTS id_tickets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- Random, and the same for the rows of one reservation, to read them back.
  batch BIGINT NOT NULL
);

-- The node numbers of --id-source snowflake. The holder of one may issue IDs
-- with times before expires_at.
CREATE TABLE IF NOT EXISTS id_nodes (
  node INT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (node)
);
