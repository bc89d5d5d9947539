-- +goose Up

-- The MySQL migration explains each table. Here links keeps its rowid, so that new rows are appended and only
-- the small index of codes is written at random.

CREATE TABLE settings (
    name  TEXT NOT NULL PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO settings (name, value) VALUES ('oldest_release', '0.1.0');

CREATE TABLE users (
    id          INTEGER NOT NULL PRIMARY KEY,
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    role        TEXT NOT NULL,
    disabled    INTEGER NOT NULL,
    created_at  INTEGER NOT NULL
);

CREATE TABLE identities (
    provider TEXT NOT NULL,
    subject  TEXT NOT NULL,
    user_id  INTEGER NOT NULL,
    PRIMARY KEY (provider, subject)
);
CREATE INDEX identities_user ON identities (user_id);

CREATE TABLE api_keys (
    id          TEXT NOT NULL PRIMARY KEY,
    hash        BLOB NOT NULL UNIQUE,
    user_id     INTEGER NOT NULL,
    name        TEXT NOT NULL,
    read_only   INTEGER NOT NULL,
    publishable INTEGER NOT NULL,
    origins     TEXT NOT NULL,
    hosts       TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    revoked_at  INTEGER NOT NULL
);
CREATE INDEX api_keys_user ON api_keys (user_id);

CREATE TABLE sessions (
    hash       BLOB NOT NULL PRIMARY KEY,
    user_id    INTEGER NOT NULL,
    key_id     TEXT NOT NULL,
    login      INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);

CREATE TABLE domains (
    id            INTEGER NOT NULL PRIMARY KEY,
    name          TEXT NOT NULL,
    root_url      TEXT NOT NULL,
    not_found_url TEXT NOT NULL,
    expired_url   TEXT NOT NULL
);
INSERT INTO domains (id, name, root_url, not_found_url, expired_url) VALUES (0, '', '', '', '');

CREATE TABLE base_hosts (
    host TEXT NOT NULL PRIMARY KEY
);

CREATE TABLE blocked_hosts (
    host       TEXT NOT NULL PRIMARY KEY,
    reason     TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE codes (
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL,
    spelling  TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (code, domain_id)
) WITHOUT ROWID;

CREATE TABLE links (
    code                TEXT NOT NULL,
    domain_id           INTEGER NOT NULL DEFAULT 0,
    id                  INTEGER NOT NULL,
    url                 TEXT NOT NULL,
    words               TEXT NOT NULL,
    digest              BLOB NOT NULL,
    owner_id            INTEGER NOT NULL,
    creator_id          INTEGER NOT NULL,
    door                TEXT NOT NULL,
    created_at          INTEGER NOT NULL,
    title               TEXT NOT NULL DEFAULT '',
    tags                TEXT NOT NULL DEFAULT '',
    is_alias            INTEGER NOT NULL DEFAULT 0,
    active_from         INTEGER NOT NULL DEFAULT 0,
    expires_at          INTEGER NOT NULL DEFAULT 0,
    ends_at             INTEGER NOT NULL DEFAULT 0,
    max_clicks          INTEGER NOT NULL DEFAULT 0,
    spent               INTEGER NOT NULL DEFAULT 0,
    password_hash       TEXT NOT NULL DEFAULT '',
    rules               TEXT,
    forward_query       INTEGER NOT NULL DEFAULT 0,
    permanent           INTEGER NOT NULL DEFAULT 0,
    version             INTEGER NOT NULL DEFAULT 0,
    imported_clicks     INTEGER NOT NULL DEFAULT 0,
    imported_bot_clicks INTEGER NOT NULL DEFAULT 0,
    popularity          INTEGER NOT NULL DEFAULT 0,
    archived_at         INTEGER NOT NULL DEFAULT 0,
    archived_by_job     INTEGER NOT NULL DEFAULT 0,
    taken_down          INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (code, domain_id)
);
CREATE INDEX links_created ON links (created_at, code, domain_id);
CREATE INDEX links_owner_created ON links (owner_id, created_at, code, domain_id);
CREATE INDEX links_popular ON links (popularity, created_at, code, domain_id);
CREATE INDEX links_owner_popular ON links (owner_id, popularity, created_at, code, domain_id);
CREATE INDEX links_starts ON links (active_from) WHERE active_from > 0;
CREATE INDEX links_ends ON links (ends_at) WHERE ends_at > 0;

CREATE TABLE links_archive (
    code                TEXT NOT NULL,
    domain_id           INTEGER NOT NULL DEFAULT 0,
    id                  INTEGER NOT NULL,
    url                 TEXT NOT NULL,
    words               TEXT NOT NULL,
    digest              BLOB NOT NULL,
    owner_id            INTEGER NOT NULL,
    creator_id          INTEGER NOT NULL,
    door                TEXT NOT NULL,
    created_at          INTEGER NOT NULL,
    title               TEXT NOT NULL DEFAULT '',
    tags                TEXT NOT NULL DEFAULT '',
    is_alias            INTEGER NOT NULL DEFAULT 0,
    active_from         INTEGER NOT NULL DEFAULT 0,
    expires_at          INTEGER NOT NULL DEFAULT 0,
    ends_at             INTEGER NOT NULL DEFAULT 0,
    max_clicks          INTEGER NOT NULL DEFAULT 0,
    spent               INTEGER NOT NULL DEFAULT 0,
    password_hash       TEXT NOT NULL DEFAULT '',
    rules               TEXT,
    forward_query       INTEGER NOT NULL DEFAULT 0,
    permanent           INTEGER NOT NULL DEFAULT 0,
    version             INTEGER NOT NULL DEFAULT 0,
    imported_clicks     INTEGER NOT NULL DEFAULT 0,
    imported_bot_clicks INTEGER NOT NULL DEFAULT 0,
    popularity          INTEGER NOT NULL DEFAULT 0,
    archived_at         INTEGER NOT NULL DEFAULT 0,
    archived_by_job     INTEGER NOT NULL DEFAULT 0,
    taken_down          INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (code, domain_id)
);
CREATE INDEX links_archive_created ON links_archive (created_at, code, domain_id);
CREATE INDEX links_archive_owner_created ON links_archive (owner_id, created_at, code, domain_id);

CREATE TABLE digests (
    digest    BLOB NOT NULL PRIMARY KEY,
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE link_tags (
    code       TEXT NOT NULL,
    domain_id  INTEGER NOT NULL,
    tag        TEXT NOT NULL,
    archived   INTEGER NOT NULL,
    owner_id   INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    popularity INTEGER NOT NULL,
    PRIMARY KEY (code, domain_id, tag)
) WITHOUT ROWID;
CREATE INDEX link_tags_created ON link_tags (tag, archived, created_at);
CREATE INDEX link_tags_owner_created ON link_tags (owner_id, tag, archived, created_at);
CREATE INDEX link_tags_popular ON link_tags (tag, archived, popularity, created_at);
CREATE INDEX link_tags_owner_popular ON link_tags (owner_id, tag, archived, popularity, created_at);

CREATE TABLE link_history (
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL,
    version   INTEGER NOT NULL,
    made_at   INTEGER NOT NULL,
    user_id   INTEGER NOT NULL,
    door      TEXT NOT NULL,
    action    TEXT NOT NULL,
    changes   TEXT NOT NULL,
    PRIMARY KEY (code, domain_id, version)
);

CREATE TABLE change_log (
    position  INTEGER NOT NULL PRIMARY KEY,
    stamp     INTEGER NOT NULL,
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL
);
INSERT INTO change_log (position, stamp, code, domain_id) VALUES (0, 0, '', 0);

CREATE TABLE change_head (
    id       INTEGER NOT NULL PRIMARY KEY,
    position INTEGER NOT NULL
);
INSERT INTO change_head (id, position) VALUES (0, 0);

CREATE TABLE jobs (
    name         TEXT NOT NULL PRIMARY KEY,
    holder       TEXT NOT NULL,
    leased_until INTEGER NOT NULL,
    last_run     INTEGER NOT NULL
);
