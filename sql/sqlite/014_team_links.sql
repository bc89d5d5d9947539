-- The columns are described in ../mysql/014_team_links.sql.
ALTER TABLE links ADD COLUMN sharing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN forward_path INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN sign_in_required INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN ignores_hyphens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links_archive ADD COLUMN sharing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links_archive ADD COLUMN forward_path INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links_archive ADD COLUMN sign_in_required INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links_archive ADD COLUMN ignores_hyphens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE domains ADD COLUMN default_sharing INTEGER NOT NULL DEFAULT 0;

CREATE TABLE notices (
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL,
    version   INTEGER NOT NULL,
    owner_id  INTEGER NOT NULL,
    made_at   INTEGER NOT NULL,
    PRIMARY KEY (code, domain_id, version)
) WITHOUT ROWID;

UPDATE settings SET value = '0.3.0' WHERE name = 'oldest_release';
