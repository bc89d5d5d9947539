-- +goose Up

-- The columns are described in ../mysql/002_clicks.sql.
CREATE TABLE IF NOT EXISTS click_totals (
    code       TEXT NOT NULL,
    domain_id  INTEGER NOT NULL,
    clicks     INTEGER NOT NULL,
    bot_clicks INTEGER NOT NULL,
    quarter    INTEGER NOT NULL,
    tally      BLOB NOT NULL,
    earlier    INTEGER NOT NULL,
    marks      BLOB NOT NULL,
    erased     INTEGER NOT NULL,
    unranked   INTEGER NOT NULL,
    PRIMARY KEY (code, domain_id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS click_totals_unranked ON click_totals (code, domain_id) WHERE unranked = 1;

CREATE TABLE IF NOT EXISTS click_sums (
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL,
    span      INTEGER NOT NULL,
    quarter   INTEGER NOT NULL,
    tally     BLOB NOT NULL,
    PRIMARY KEY (code, domain_id, span, quarter)
) WITHOUT ROWID;
