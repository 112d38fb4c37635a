-- `counters` is JSON: the last event number, fence and ids given out, and the latest time seen.
-- `version` counts its commits.
CREATE TABLE workspaces (
    name TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    counters TEXT NOT NULL
) STRICT;

-- The newest value of every record but messages. A hub starts from those that are live.
-- `version` is the commit that wrote it. `closed_at` is set once retention may drop it.
CREATE TABLE entries (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    live INTEGER NOT NULL,
    version INTEGER NOT NULL,
    closed_at REAL,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace, kind, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX live_entries ON entries (workspace) WHERE live = 1;
CREATE INDEX closed_entries ON entries (workspace, closed_at) WHERE closed_at IS NOT NULL;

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

-- `written_at` is when it was posted or last changed.
CREATE TABLE messages (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL,
    id INTEGER NOT NULL,
    channel TEXT NOT NULL,
    thread INTEGER NOT NULL,
    sender TEXT NOT NULL,
    written_at REAL NOT NULL,
    deleted INTEGER NOT NULL,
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
    PRIMARY KEY (workspace, message_id, reader)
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

-- What the doors keep beside the workspaces: OAuth's clients and grants, and the app's conversations.
CREATE TABLE keyed_values (
    collection TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    expires_at REAL NOT NULL,
    PRIMARY KEY (collection, key)
) STRICT;
CREATE INDEX expiring_values ON keyed_values (expires_at);

-- Time that an agent spent in a state, or holding or waiting for a resource. Written when it is over.
CREATE TABLE spans (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    agent TEXT NOT NULL,
    label TEXT NOT NULL,
    began REAL NOT NULL,
    ended REAL NOT NULL,
    outcome TEXT NOT NULL
) STRICT;
CREATE INDEX recent_spans ON spans (workspace, ended);

-- One row, rewritten by the health check.
CREATE TABLE probe (
    id INTEGER PRIMARY KEY,
    count INTEGER NOT NULL
) STRICT;
