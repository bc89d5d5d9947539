-- The columns are described in ../mysql/015_nests.sql.
CREATE TABLE nest_entries (
    code      TEXT NOT NULL,
    domain_id INTEGER NOT NULL,
    nested    INTEGER NOT NULL,
    link_code TEXT NOT NULL,
    PRIMARY KEY (code, domain_id, nested, link_code)
) WITHOUT ROWID;
