-- Reports that people with no account can read. A revoked one is deleted.
CREATE TABLE report_links (
    id                 VARBINARY(32) NOT NULL,
    hash               BINARY(32) NOT NULL,     -- SHA-256 of the token
    maker_id           BIGINT NOT NULL,
    name               VARBINARY(400) NOT NULL,
    link_domain_id     INT NOT NULL,
    link_code          VARBINARY(256) NOT NULL, -- empty unless the report is on one link
    link_first_version INT NOT NULL,
    owner_id           BIGINT NOT NULL,         -- 0 for any
    tag                VARBINARY(400) NOT NULL, -- empty for any
    domain_id          INT NOT NULL,            -- -1 for any
    time_zone          VARBINARY(255) NOT NULL,
    created_at         BIGINT NOT NULL,
    expires_at         BIGINT NOT NULL,
    PRIMARY KEY (id),
    UNIQUE KEY report_links_hash (hash),
    KEY report_links_maker (maker_id)
) ENGINE = InnoDB;
