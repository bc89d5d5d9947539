-- The keys under which the visitors of today and tomorrow are hashed. A key is deleted when its UTC day is over, so
-- leave this table's rows out of backups.
CREATE TABLE visitor_keys (
    day    BIGINT NOT NULL, -- counted from 1970
    secret BINARY(24) NOT NULL,
    PRIMARY KEY (day)
) ENGINE = InnoDB;

-- An earlier release would take tallies that hold bots, scans or visitors for damaged.
UPDATE settings SET value = '0.3.0' WHERE name = 'oldest_release';
