-- +goose Up

-- The columns are described in ../mysql/004_webhooks.sql.
CREATE TABLE IF NOT EXISTS webhooks (
    id              TEXT NOT NULL,
    url             TEXT NOT NULL,
    events          TEXT NOT NULL,
    paused          INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    secret          TEXT NOT NULL,
    former_secret   TEXT NOT NULL,
    rotated_at      INTEGER NOT NULL,
    leased_until    INTEGER NOT NULL,
    rest_until      INTEGER NOT NULL,
    failures        INTEGER NOT NULL,
    last_success_at INTEGER NOT NULL,
    last_failure_at INTEGER NOT NULL,
    last_error      TEXT NOT NULL,
    dropped         INTEGER NOT NULL,
    PRIMARY KEY (id)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS webhook_messages (
    webhook_id TEXT NOT NULL,
    id         TEXT NOT NULL,
    event      TEXT NOT NULL,
    subjects   TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    attempts   INTEGER NOT NULL,
    due_at     INTEGER NOT NULL,
    PRIMARY KEY (webhook_id, id)
) WITHOUT ROWID;
