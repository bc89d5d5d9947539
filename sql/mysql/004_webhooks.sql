-- +goose Up

CREATE TABLE IF NOT EXISTS webhooks (
    id              VARBINARY(32) NOT NULL,
    url             VARBINARY(2000) NOT NULL,
    events          VARBINARY(255) NOT NULL, -- separated by spaces
    paused          TINYINT NOT NULL,
    created_at      BIGINT NOT NULL,
    secret          VARBINARY(64) NOT NULL,  -- in the clear, since it signs
    former_secret   VARBINARY(64) NOT NULL,
    rotated_at      BIGINT NOT NULL,
    leased_until    BIGINT NOT NULL,         -- one node at a time sends a webhook's messages
    rest_until      BIGINT NOT NULL,         -- nothing is sent before this, after failures
    failures        INT NOT NULL,
    last_success_at BIGINT NOT NULL,
    last_failure_at BIGINT NOT NULL,
    last_error      VARBINARY(1024) NOT NULL,
    dropped         BIGINT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB;

-- The messages that are still to be sent. Their IDs sort by age.
CREATE TABLE IF NOT EXISTS webhook_messages (
    webhook_id VARBINARY(32) NOT NULL,
    id         VARBINARY(40) NOT NULL,
    event      VARBINARY(32) NOT NULL,
    subjects   MEDIUMBLOB NOT NULL, -- JSON with the keys of links, and never their destinations
    created_at BIGINT NOT NULL,
    attempts   INT NOT NULL,
    due_at     BIGINT NOT NULL,
    PRIMARY KEY (webhook_id, id)
) ENGINE = InnoDB;
