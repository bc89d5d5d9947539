-- The logo that QR codes can carry. There is at most one row, whose id is 0.
CREATE TABLE qr_logo (
    id          INTEGER NOT NULL PRIMARY KEY,
    digest      TEXT NOT NULL,
    png         BLOB NOT NULL,
    uploaded_at INTEGER NOT NULL
);
