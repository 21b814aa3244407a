-- +goose Up
-- Whether a suite counts for a target. With no row, it counts once it has run there.
CREATE TABLE counted (target TEXT NOT NULL, suite TEXT NOT NULL, counts INTEGER NOT NULL, PRIMARY KEY (target, suite)) STRICT;
-- Runs that an editor took out of the state of their suite.
CREATE TABLE set_aside (run TEXT PRIMARY KEY) STRICT;
-- The state of a suite on a target after its last scheduled run. A notice tells of each change to it.
CREATE TABLE announced (suite TEXT NOT NULL, target TEXT NOT NULL, doc TEXT NOT NULL, PRIMARY KEY (suite, target)) STRICT;

-- A notice that a channel has not accepted. next_at is NULL once there will be no further attempt.
CREATE TABLE deliveries (
    channel  TEXT NOT NULL,
    notice   INTEGER NOT NULL REFERENCES notices (seq),
    attempts INTEGER NOT NULL DEFAULT 0,
    next_at  INTEGER,
    error    TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (notice, channel)
) STRICT;
CREATE INDEX deliveries_waiting ON deliveries (channel, notice) WHERE next_at IS NOT NULL;

-- What is registered later under the name of a deleted target or channel inherits nothing.
-- +goose StatementBegin
CREATE TRIGGER registry_deleted AFTER DELETE ON registry BEGIN
    DELETE FROM counted WHERE old.kind = 'target' AND target = old.name;
    UPDATE deliveries SET next_at = NULL, error = channel || ': the channel was deleted'
        WHERE old.kind = 'channel' AND channel = old.name AND next_at IS NOT NULL;
END;
-- +goose StatementEnd
