-- +goose Up

-- The tables are described in ../mysql/003_slack.sql.
CREATE TABLE slack_events (
    id      TEXT NOT NULL PRIMARY KEY,
    seen_at INTEGER NOT NULL
);
CREATE INDEX slack_events_seen ON slack_events (seen_at);

CREATE TABLE slack_reminders (
    code       TEXT NOT NULL,
    domain_id  INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (code, domain_id, expires_at)
);
CREATE INDEX slack_reminders_expiry ON slack_reminders (expires_at);
