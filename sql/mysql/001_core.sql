-- +goose Up

-- Times are microseconds since 1970, and 0 is none. What must match exactly is VARBINARY, since collations ignore
-- case or trailing spaces. The big tables are keyed by what they would be sharded on, with no second unique key.

CREATE TABLE IF NOT EXISTS settings (
    name  VARBINARY(64) NOT NULL PRIMARY KEY,
    value VARBINARY(255) NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO settings (name, value) VALUES ('oldest_release', '0.1.0');

CREATE TABLE IF NOT EXISTS users (
    id          BIGINT NOT NULL PRIMARY KEY,
    name        VARCHAR(100) NOT NULL,
    folded_name VARBINARY(600) NOT NULL UNIQUE,
    role        VARCHAR(16) NOT NULL,
    disabled    BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS identities (
    provider VARBINARY(16) NOT NULL,
    subject  VARBINARY(600) NOT NULL,
    user_id  BIGINT NOT NULL,
    PRIMARY KEY (provider, subject),
    KEY identities_user (user_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS api_keys (
    id          VARBINARY(16) NOT NULL PRIMARY KEY,
    hash        VARBINARY(32) NOT NULL UNIQUE,
    user_id     BIGINT NOT NULL,
    name        VARCHAR(100) NOT NULL,
    read_only   BOOLEAN NOT NULL,
    publishable BOOLEAN NOT NULL,
    origins     TEXT NOT NULL, -- separated by spaces
    hosts       TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    revoked_at  BIGINT NOT NULL,
    KEY api_keys_user (user_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS sessions (
    hash       VARBINARY(32) NOT NULL PRIMARY KEY,
    user_id    BIGINT NOT NULL,
    key_id     VARBINARY(16) NOT NULL,
    login      BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL
) ENGINE = InnoDB;

-- Domain 0 is the default one. Its name comes from --base-url.
CREATE TABLE IF NOT EXISTS domains (
    id            INT NOT NULL PRIMARY KEY,
    name          VARBINARY(255) NOT NULL,
    root_url      TEXT NOT NULL,
    not_found_url TEXT NOT NULL,
    expired_url   TEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
INSERT IGNORE INTO domains (id, name, root_url, not_found_url, expired_url) VALUES (0, '', '', '', '');

-- Every host that --base-url has named.
CREATE TABLE IF NOT EXISTS base_hosts (
    host VARBINARY(255) NOT NULL PRIMARY KEY
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS blocked_hosts (
    host       VARBINARY(255) NOT NULL PRIMARY KEY,
    reason     VARCHAR(500) NOT NULL,
    created_at BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- One row for each code ever issued, never removed. An alias has a second row, keyed by a hash of its folded
-- spelling, which makes it unique in any letter case.
CREATE TABLE IF NOT EXISTS codes (
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL,
    spelling  VARBINARY(256) NOT NULL DEFAULT '',
    PRIMARY KEY (code, domain_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS links (
    code                VARBINARY(256) NOT NULL,
    domain_id           INT NOT NULL DEFAULT 0,
    id                  BIGINT NOT NULL,
    url                 TEXT NOT NULL,
    words               MEDIUMBLOB NOT NULL, -- what a search reads beside the URL, folded
    digest              VARBINARY(20) NOT NULL,
    owner_id            BIGINT NOT NULL,
    creator_id          BIGINT NOT NULL,
    door                VARBINARY(16) NOT NULL,
    created_at          BIGINT NOT NULL,
    title               VARCHAR(500) NOT NULL DEFAULT '',
    tags                VARCHAR(2000) NOT NULL DEFAULT '', -- one a line
    is_alias            BOOLEAN NOT NULL DEFAULT FALSE,
    active_from         BIGINT NOT NULL DEFAULT 0,
    expires_at          BIGINT NOT NULL DEFAULT 0,
    ends_at             BIGINT NOT NULL DEFAULT 0, -- the expiry, or when the click limit was used up
    max_clicks          INT NOT NULL DEFAULT 0,
    spent               INT NOT NULL DEFAULT 0,
    password_hash       VARBINARY(60) NOT NULL DEFAULT '',
    rules               MEDIUMBLOB, -- JSON
    forward_query       BOOLEAN NOT NULL DEFAULT FALSE,
    permanent           BOOLEAN NOT NULL DEFAULT FALSE,
    version             INT NOT NULL DEFAULT 0,
    imported_clicks     BIGINT NOT NULL DEFAULT 0,
    imported_bot_clicks BIGINT NOT NULL DEFAULT 0,
    popularity          BIGINT NOT NULL DEFAULT 0,
    archived_at         BIGINT NOT NULL DEFAULT 0,
    archived_by_job     BOOLEAN NOT NULL DEFAULT FALSE,
    taken_down          BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (code, domain_id),
    KEY links_created (created_at),
    KEY links_owner_created (owner_id, created_at),
    KEY links_popular (popularity, created_at),
    KEY links_owner_popular (owner_id, popularity, created_at),
    KEY links_starts (active_from, created_at),
    KEY links_ends (ends_at, created_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- The same columns as links.
CREATE TABLE IF NOT EXISTS links_archive (
    code                VARBINARY(256) NOT NULL,
    domain_id           INT NOT NULL DEFAULT 0,
    id                  BIGINT NOT NULL,
    url                 TEXT NOT NULL,
    words               MEDIUMBLOB NOT NULL,
    digest              VARBINARY(20) NOT NULL,
    owner_id            BIGINT NOT NULL,
    creator_id          BIGINT NOT NULL,
    door                VARBINARY(16) NOT NULL,
    created_at          BIGINT NOT NULL,
    title               VARCHAR(500) NOT NULL DEFAULT '',
    tags                VARCHAR(2000) NOT NULL DEFAULT '',
    is_alias            BOOLEAN NOT NULL DEFAULT FALSE,
    active_from         BIGINT NOT NULL DEFAULT 0,
    expires_at          BIGINT NOT NULL DEFAULT 0,
    ends_at             BIGINT NOT NULL DEFAULT 0,
    max_clicks          INT NOT NULL DEFAULT 0,
    spent               INT NOT NULL DEFAULT 0,
    password_hash       VARBINARY(60) NOT NULL DEFAULT '',
    rules               MEDIUMBLOB,
    forward_query       BOOLEAN NOT NULL DEFAULT FALSE,
    permanent           BOOLEAN NOT NULL DEFAULT FALSE,
    version             INT NOT NULL DEFAULT 0,
    imported_clicks     BIGINT NOT NULL DEFAULT 0,
    imported_bot_clicks BIGINT NOT NULL DEFAULT 0,
    popularity          BIGINT NOT NULL DEFAULT 0,
    archived_at         BIGINT NOT NULL DEFAULT 0,
    archived_by_job     BOOLEAN NOT NULL DEFAULT FALSE,
    taken_down          BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (code, domain_id),
    KEY links_archive_created (created_at),
    KEY links_archive_owner_created (owner_id, created_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- Finds links by destination and by idempotency key.
CREATE TABLE IF NOT EXISTS digests (
    digest    VARBINARY(20) NOT NULL PRIMARY KEY,
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL
) ENGINE = InnoDB;

-- Folded tags, with copies of the columns that order a list, so that a page by tag reads only that page.
CREATE TABLE IF NOT EXISTS link_tags (
    code       VARBINARY(256) NOT NULL,
    domain_id  INT NOT NULL,
    tag        VARBINARY(400) NOT NULL,
    archived   BOOLEAN NOT NULL,
    owner_id   BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    popularity BIGINT NOT NULL,
    PRIMARY KEY (code, domain_id, tag),
    KEY link_tags_created (tag, archived, created_at),
    KEY link_tags_owner_created (owner_id, tag, archived, created_at),
    KEY link_tags_popular (tag, archived, popularity, created_at),
    KEY link_tags_owner_popular (owner_id, tag, archived, popularity, created_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS link_history (
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL,
    version   INT NOT NULL,
    made_at   BIGINT NOT NULL,
    user_id   BIGINT NOT NULL,
    door      VARBINARY(16) NOT NULL,
    action    VARBINARY(16) NOT NULL,
    changes   MEDIUMBLOB NOT NULL, -- JSON
    PRIMARY KEY (code, domain_id, version)
) ENGINE = InnoDB;

-- Tells each node what to drop from its cache. Positions come from change_head, whose lock makes them commit in
-- order. The stamp is random, so a node can tell that a restored backup has reused its position.
CREATE TABLE IF NOT EXISTS change_log (
    position  BIGINT NOT NULL PRIMARY KEY,
    stamp     BIGINT NOT NULL,
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO change_log (position, stamp, code, domain_id) VALUES (0, 0, '', 0);

CREATE TABLE IF NOT EXISTS change_head (
    id       INT NOT NULL PRIMARY KEY,
    position BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO change_head (id, position) VALUES (0, 0);

CREATE TABLE IF NOT EXISTS jobs (
    name         VARBINARY(64) NOT NULL PRIMARY KEY,
    holder       VARBINARY(64) NOT NULL,
    leased_until BIGINT NOT NULL,
    last_run     BIGINT NOT NULL
) ENGINE = InnoDB;
