-- A deleted link's code can be taken up again. The code's row outlives its links, so it says who may do that.
-- last_owner_id is 0 for admins alone. reclaim_digest is the idempotency key, if any, of the latest reclaim.
ALTER TABLE codes
    ADD COLUMN was_chosen BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN last_owner_id BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN last_version INT NOT NULL DEFAULT 0,
    ADD COLUMN reclaim_digest VARBINARY(20) NOT NULL DEFAULT '';

-- first_version tells the links that have had one code apart. It is 0 for the first of them.
ALTER TABLE links
    ADD COLUMN first_version INT NOT NULL DEFAULT 0,
    ADD COLUMN imported_without_code BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE links_archive
    ADD COLUMN first_version INT NOT NULL DEFAULT 0,
    ADD COLUMN imported_without_code BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE click_totals ADD COLUMN first_version INT NOT NULL DEFAULT 0;
