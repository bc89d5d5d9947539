-- On SQLite the keys under which visitors are hashed are files beside the database, so there is no table for them.

-- An earlier release would take tallies that hold bots, scans or visitors for damaged.
UPDATE settings SET value = '0.3.0' WHERE name = 'oldest_release';
