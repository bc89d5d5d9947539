-- +goose Up

-- The events that some node has acted on, kept for as long as Slack may send them again.
CREATE TABLE IF NOT EXISTS slack_events (
    id      VARBINARY(64) NOT NULL PRIMARY KEY,
    seen_at BIGINT NOT NULL,
    KEY slack_events_seen (seen_at)
) ENGINE = InnoDB;

-- The expiries that an owner has been warned of. An extended link has a new one, and is warned of again.
CREATE TABLE IF NOT EXISTS slack_reminders (
    code       VARBINARY(256) NOT NULL,
    domain_id  INT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (code, domain_id, expires_at),
    KEY slack_reminders_expiry (expires_at)
) ENGINE = InnoDB;
