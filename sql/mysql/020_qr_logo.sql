-- The logo that QR codes can carry. There is at most one row, whose id is 0.
CREATE TABLE qr_logo (
    id          INT NOT NULL PRIMARY KEY,
    digest      VARBINARY(64) NOT NULL,
    png         MEDIUMBLOB NOT NULL,
    uploaded_at BIGINT NOT NULL
) ENGINE = InnoDB;
