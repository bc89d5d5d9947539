-- The columns are described in ../mysql/019_report_links.sql.
CREATE TABLE report_links (
    id                 TEXT NOT NULL,
    hash               BLOB NOT NULL,
    maker_id           INTEGER NOT NULL,
    name               TEXT NOT NULL,
    link_domain_id     INTEGER NOT NULL,
    link_code          TEXT NOT NULL,
    link_first_version INTEGER NOT NULL,
    owner_id           INTEGER NOT NULL,
    tag                TEXT NOT NULL,
    domain_id          INTEGER NOT NULL,
    time_zone          TEXT NOT NULL,
    created_at         INTEGER NOT NULL,
    expires_at         INTEGER NOT NULL,
    PRIMARY KEY (id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX report_links_hash ON report_links (hash);
CREATE INDEX report_links_maker ON report_links (maker_id);
