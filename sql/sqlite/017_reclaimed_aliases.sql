-- The columns are described in ../mysql/017_reclaimed_aliases.sql.
ALTER TABLE codes ADD COLUMN was_chosen INTEGER NOT NULL DEFAULT 0;
ALTER TABLE codes ADD COLUMN last_owner_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE codes ADD COLUMN last_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE codes ADD COLUMN reclaim_digest BLOB NOT NULL DEFAULT x'';
ALTER TABLE links ADD COLUMN first_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN imported_without_code INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links_archive ADD COLUMN first_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links_archive ADD COLUMN imported_without_code INTEGER NOT NULL DEFAULT 0;
ALTER TABLE click_totals ADD COLUMN first_version INTEGER NOT NULL DEFAULT 0;
