-- Tells a link that forwards paths which other links could take one from it. code is a hash of a code without its
-- letter case and hyphens. A link has a nested row for each part of its code that a slash ends, and one that is not
-- nested, under its whole code, if it forwards paths. A deleted link keeps its rows.
CREATE TABLE nest_entries (
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL,
    nested    BOOLEAN NOT NULL,
    link_code VARBINARY(256) NOT NULL,
    PRIMARY KEY (code, domain_id, nested, link_code)
) ENGINE = InnoDB;
