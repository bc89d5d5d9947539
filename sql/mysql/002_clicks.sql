-- +goose Up

-- One row for each link that was ever visited, and one with an empty code for all links together.
-- The row holds the link's latest quarter hour, so most writes touch nothing else.
CREATE TABLE IF NOT EXISTS click_totals (
    code       VARBINARY(256) NOT NULL,
    domain_id  INT NOT NULL,
    clicks     BIGINT NOT NULL,
    bot_clicks BIGINT NOT NULL,
    quarter    BIGINT NOT NULL,     -- the latest quarter hour with a click, counted from 1970
    tally      MEDIUMBLOB NOT NULL, -- the clicks of that quarter hour
    earlier    BIGINT NOT NULL,     -- the link's latest quarter hour in click_sums, or 0
    marks      MEDIUMBLOB NOT NULL, -- the last batch that each node added
    erased     BOOLEAN NOT NULL,    -- the link is deleted: clicks that arrive late are discarded
    unranked   BOOLEAN NOT NULL,    -- the link's popularity columns are behind
    PRIMARY KEY (code, domain_id),
    KEY click_totals_unranked (unranked, code, domain_id)
) ENGINE = InnoDB;

-- Earlier quarter hours, each kept twice: alone (span 1) and within its UTC day (span 96).
CREATE TABLE IF NOT EXISTS click_sums (
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL,
    span      INT NOT NULL,
    quarter   BIGINT NOT NULL,
    tally     MEDIUMBLOB NOT NULL,
    PRIMARY KEY (code, domain_id, span, quarter)
) ENGINE = InnoDB;
