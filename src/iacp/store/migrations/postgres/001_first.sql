-- The tables of sqlite/001_first.sql, which explains them.

CREATE TABLE workspaces (
    name TEXT COLLATE "C" PRIMARY KEY,
    version BIGINT NOT NULL,
    counters TEXT NOT NULL
);

CREATE TABLE entries (
    workspace TEXT COLLATE "C" NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    key TEXT COLLATE "C" NOT NULL,
    live BIGINT NOT NULL,
    version BIGINT NOT NULL,
    closed_at DOUBLE PRECISION,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace, kind, key)
);
CREATE INDEX live_entries ON entries (workspace) WHERE live = 1;
-- How a node finds what the others have committed.
CREATE INDEX changed_entries ON entries (workspace, version);
CREATE INDEX closed_entries ON entries (workspace, closed_at) WHERE closed_at IS NOT NULL;

CREATE TABLE events (
    workspace TEXT COLLATE "C" NOT NULL,
    seq BIGINT NOT NULL,
    type TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    data TEXT,
    message_id BIGINT,
    PRIMARY KEY (workspace, seq),
    CHECK ((data IS NULL) != (message_id IS NULL))
);

CREATE TABLE messages (
    workspace TEXT COLLATE "C" NOT NULL,
    id BIGINT NOT NULL,
    channel TEXT COLLATE "C" NOT NULL,
    thread BIGINT NOT NULL,
    sender TEXT NOT NULL,
    written_at DOUBLE PRECISION NOT NULL,
    deleted BIGINT NOT NULL,
    body TEXT NOT NULL,
    words TEXT NOT NULL,
    lexemes TSVECTOR NOT NULL,
    PRIMARY KEY (workspace, id)
);
CREATE INDEX channel_messages ON messages (workspace, channel, id);
CREATE INDEX thread_messages ON messages (workspace, thread, id);
-- `lexemes` finds the candidates, and `words`, which keeps their order, decides on phrases.
CREATE INDEX message_words ON messages USING gin (lexemes);

CREATE TABLE shown (
    workspace TEXT COLLATE "C" NOT NULL,
    reader TEXT COLLATE "C" NOT NULL,
    message_id BIGINT NOT NULL,
    PRIMARY KEY (workspace, message_id, reader)
);

CREATE TABLE replays (
    key TEXT COLLATE "C" NOT NULL,
    workspace TEXT COLLATE "C" NOT NULL,
    caller TEXT COLLATE "C" NOT NULL,
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (key, workspace, caller)
);
CREATE INDEX expiring_replays ON replays (expires_at);

CREATE TABLE keyed_values (
    collection TEXT COLLATE "C" NOT NULL,
    key TEXT COLLATE "C" NOT NULL,
    value TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (collection, key)
);
CREATE INDEX expiring_values ON keyed_values (expires_at);

CREATE TABLE spans (
    workspace TEXT COLLATE "C" NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    label TEXT NOT NULL,
    began DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION NOT NULL,
    outcome TEXT NOT NULL
);
CREATE INDEX recent_spans ON spans (workspace, ended);

CREATE TABLE probe (
    id BIGINT PRIMARY KEY,
    count BIGINT NOT NULL
);
