-- +goose Up
-- JSON: each field that the action changed, with its earlier value.
ALTER TABLE audit ADD COLUMN changes TEXT NOT NULL DEFAULT 'null';

-- Actions on other servers whose outcome is not known yet. Each becomes an entry of audit.
CREATE TABLE audit_begun (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    at      INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    via     TEXT NOT NULL,
    address TEXT NOT NULL,
    action  TEXT NOT NULL,
    object  TEXT NOT NULL,
    detail  TEXT NOT NULL
) STRICT;
