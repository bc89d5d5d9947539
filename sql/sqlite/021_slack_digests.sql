-- The columns are described in ../mysql/021_slack_digests.sql.
CREATE TABLE slack_digests (
    id                TEXT NOT NULL,
    revision          INTEGER NOT NULL,
    maker             TEXT NOT NULL,
    maker_team        TEXT NOT NULL,
    recipient         TEXT NOT NULL,
    link_id           TEXT NOT NULL,
    everyone          INTEGER NOT NULL,
    owner_id          INTEGER NOT NULL,
    tag               TEXT NOT NULL,
    domain_name       TEXT NOT NULL,
    cadence           TEXT NOT NULL,
    on_day            INTEGER NOT NULL,
    at_minute         INTEGER NOT NULL,
    time_zone         TEXT NOT NULL,
    follows_recipient INTEGER NOT NULL,
    due_at            INTEGER NOT NULL,
    try_at            INTEGER NOT NULL,
    problem           TEXT NOT NULL,
    PRIMARY KEY (id)
) WITHOUT ROWID;
CREATE INDEX slack_digests_try ON slack_digests (try_at);
CREATE INDEX slack_digests_maker ON slack_digests (maker);
CREATE INDEX slack_digests_recipient ON slack_digests (recipient);
