-- +goose Up
-- A doc is the JSON of a Go type. Other columns hold what is searched by, or never shown. Times are Unix milliseconds.
CREATE TABLE users (
    email    TEXT PRIMARY KEY,
    doc      TEXT NOT NULL,
    password TEXT NOT NULL DEFAULT '', -- argon2id
    subject  TEXT UNIQUE -- the OIDC issuer and subject
) STRICT;

-- What a person presents to be known: a session, an API token or a one-time link.
CREATE TABLE passes (
    hash    TEXT PRIMARY KEY, -- SHA-256 of the secret
    kind    TEXT NOT NULL,
    email   TEXT REFERENCES users (email), -- NULL for the first admin's link
    expires INTEGER NOT NULL,
    doc     TEXT NOT NULL DEFAULT '{}'
) STRICT;

-- What admins register: targets, models and channels.
CREATE TABLE registry (
    kind   TEXT NOT NULL,
    name   TEXT NOT NULL COLLATE NOCASE,
    doc    TEXT NOT NULL,
    sealed BLOB,
    offer  TEXT, -- what a target offered when last asked
    PRIMARY KEY (kind, name)
) STRICT;

CREATE TABLE suites (name TEXT PRIMARY KEY COLLATE NOCASE, doc TEXT NOT NULL, archived INTEGER NOT NULL DEFAULT 0) STRICT;
CREATE TABLE versions (
    suite  TEXT NOT NULL COLLATE NOCASE REFERENCES suites (name),
    number INTEGER NOT NULL,
    doc    TEXT NOT NULL,
    PRIMARY KEY (suite, number)
) STRICT;
CREATE TABLE contents (hash TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;

CREATE TABLE jobs (
    seq   INTEGER PRIMARY KEY AUTOINCREMENT,
    id    TEXT NOT NULL UNIQUE,
    doc   TEXT NOT NULL,
    state TEXT AS (doc ->> 'state') STORED
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state);

CREATE TABLE baselines (suite TEXT NOT NULL, target TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (suite, target)) STRICT;
CREATE TABLE schedules (name TEXT PRIMARY KEY COLLATE NOCASE, doc TEXT NOT NULL) STRICT;
CREATE TABLE notices (seq INTEGER PRIMARY KEY AUTOINCREMENT, doc TEXT NOT NULL) STRICT;

CREATE TABLE audit (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    at      INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    via     TEXT NOT NULL,
    address TEXT NOT NULL,
    action  TEXT NOT NULL,
    object  TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail  TEXT NOT NULL
) STRICT;
-- +goose StatementBegin
CREATE TRIGGER audit_never_changes BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
-- +goose StatementEnd
-- +goose StatementBegin
CREATE TRIGGER audit_never_shrinks BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
-- +goose StatementEnd
