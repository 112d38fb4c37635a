-- `counters` is JSON: the last event number, fence and ids given out, and the latest time seen.
CREATE TABLE workspaces (
    name TEXT PRIMARY KEY,
    counters TEXT NOT NULL
) STRICT;

-- The newest value of every record but messages. A hub starts from those that are live.
CREATE TABLE entries (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    live INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace, kind, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX live_entries ON entries (workspace) WHERE live;

-- An event about a message holds `message_id` in place of `data`, so that text is stored once.
CREATE TABLE events (
    workspace TEXT NOT NULL,
    seq INTEGER NOT NULL,
    type TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    data TEXT,
    message_id INTEGER,
    PRIMARY KEY (workspace, seq),
    CHECK ((data IS NULL) != (message_id IS NULL))
) STRICT, WITHOUT ROWID;

CREATE TABLE messages (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL,
    id INTEGER NOT NULL,
    channel TEXT NOT NULL,
    thread INTEGER NOT NULL,
    sender TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (workspace, id)
) STRICT;
CREATE INDEX channel_messages ON messages (workspace, channel, id);
CREATE INDEX thread_messages ON messages (workspace, thread, id);

-- Keyed by `messages.serial`. Words are cut in Python; the ascii tokenizer only splits at the spaces.
CREATE VIRTUAL TABLE message_words USING fts5 (words, content = '', tokenize = 'ascii');

CREATE TABLE shown (
    workspace TEXT NOT NULL,
    reader TEXT NOT NULL,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (workspace, reader, message_id)
) STRICT, WITHOUT ROWID;

-- The key leads the index, so that time-ordered keys are appended to it.
CREATE TABLE replays (
    key TEXT NOT NULL,
    workspace TEXT NOT NULL,
    caller TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    expires_at REAL NOT NULL,
    UNIQUE (key, workspace, caller)
) STRICT;
CREATE INDEX expiring_replays ON replays (expires_at);

-- One row, rewritten by the health check.
CREATE TABLE probe (
    id INTEGER PRIMARY KEY,
    count INTEGER NOT NULL
) STRICT;
