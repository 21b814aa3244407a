-- +goose Up
CREATE TABLE runs (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    started_at  INTEGER NOT NULL, -- Unix milliseconds
    label       TEXT NOT NULL,
    suite       TEXT NOT NULL,
    target      TEXT NOT NULL,
    series      TEXT NOT NULL, -- equal for runs that belong on one trend
    git_commit  TEXT NOT NULL,
    dirty       INTEGER NOT NULL,
    seed        INTEGER NOT NULL,
    status      TEXT NOT NULL, -- a run's status, or 'running'
    duration_ms REAL NOT NULL DEFAULT 0,
    total       INTEGER NOT NULL DEFAULT 0,
    passed      INTEGER NOT NULL DEFAULT 0,
    failed      INTEGER NOT NULL DEFAULT 0,
    errors      INTEGER NOT NULL DEFAULT 0,
    skipped     INTEGER NOT NULL DEFAULT 0,
    flaky       INTEGER NOT NULL DEFAULT 0,
    quarantined INTEGER NOT NULL DEFAULT 0,
    pass_rate   REAL,
    score       REAL,
    p95_ms      REAL,
    servers     TEXT NOT NULL DEFAULT '[]' -- JSON, without their tools
) STRICT;
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_label ON runs (label, started_at);
CREATE INDEX runs_by_suite ON runs (suite, started_at);
CREATE INDEX runs_by_target ON runs (target, started_at);
CREATE INDEX runs_by_series ON runs (series, started_at);
CREATE INDEX runs_by_status ON runs (status, started_at);

-- Each blob is gzipped JSON lines. A row for each test would cost a large run more than its tests do.
CREATE TABLE documents (
    run      INTEGER PRIMARY KEY REFERENCES runs (seq) ON DELETE CASCADE,
    head     BLOB NOT NULL, -- the report without its tests
    failing  BLOB NOT NULL, -- since when each failing test has failed
    verdicts BLOB NOT NULL, -- each test's id and status
    tests    BLOB NOT NULL
) STRICT;

-- +goose Down
DROP TABLE documents;
DROP TABLE runs;
