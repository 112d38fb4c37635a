-- `id` marks this bridge's posts in Slack. `seq` is the last of the hub's events that it has dealt with.
CREATE TABLE bridge (id TEXT NOT NULL, seq INTEGER);
INSERT INTO bridge (id) VALUES (lower(hex(randomblob(8))));

-- Slack has been read from `since` up to `read_until`, and the hub from the message `began_after` up to `newest`.
CREATE TABLE channels (
    channel TEXT PRIMARY KEY,
    since REAL NOT NULL,
    read_until REAL NOT NULL,
    began_after INTEGER NOT NULL,
    newest INTEGER NOT NULL
);

CREATE TABLE people (member TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);

-- The latest that Slack has said of each message or click. `body` is the only text in this file, and goes as soon
-- as the hub has it. The row stays, so that a repeat is known for one.
CREATE TABLE arrivals (
    channel TEXT NOT NULL,
    ts TEXT NOT NULL,
    version REAL NOT NULL,
    body TEXT,
    PRIMARY KEY (channel, ts)
) WITHOUT ROWID;
CREATE INDEX arrivals_due ON arrivals (channel, ts) WHERE body IS NOT NULL;

-- Hub messages that Slack may not show as they now are. `tried_at` is when a post was last sent for one.
CREATE TABLE departures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    message INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    tried_at REAL
);

-- Which message in Slack is which in the hub.
CREATE TABLE links (
    channel TEXT NOT NULL,
    ts TEXT NOT NULL,
    thread_ts TEXT NOT NULL,
    message INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    part INTEGER NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (channel, ts)
);
CREATE INDEX links_by_message ON links (channel, message, part);
CREATE INDEX links_by_thread ON links (channel, thread, ts);
CREATE INDEX links_by_thread_ts ON links (channel, thread_ts, ts);
