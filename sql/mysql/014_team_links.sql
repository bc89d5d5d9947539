-- sharing is 0 for private, 1 if the team can view the link, and 2 if it can edit it. A shared link also has a row
-- with the empty tag in link_tags, whose indexes then list the team's links at no cost to any other link.
ALTER TABLE links
    ADD COLUMN sharing TINYINT NOT NULL DEFAULT 0,
    ADD COLUMN forward_path BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN sign_in_required BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN ignores_hyphens BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE links_archive
    ADD COLUMN sharing TINYINT NOT NULL DEFAULT 0,
    ADD COLUMN forward_path BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN sign_in_required BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN ignores_hyphens BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE domains ADD COLUMN default_sharing TINYINT NOT NULL DEFAULT 0;

-- The events in link_history that somebody else caused, and of which the link's owner has not been told yet.
CREATE TABLE notices (
    code      VARBINARY(256) NOT NULL,
    domain_id INT NOT NULL,
    version   INT NOT NULL,
    owner_id  BIGINT NOT NULL,
    made_at   BIGINT NOT NULL,
    PRIMARY KEY (code, domain_id, version)
) ENGINE = InnoDB;

-- An earlier release would open staff-only links to everyone.
UPDATE settings SET value = '0.3.0' WHERE name = 'oldest_release';
