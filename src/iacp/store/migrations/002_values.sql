-- What the doors keep beside the workspaces: OAuth's clients and grants, and the app's conversations.
CREATE TABLE keyed_values (
    collection TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    expires_at REAL NOT NULL,
    PRIMARY KEY (collection, key)
) STRICT;
CREATE INDEX expiring_values ON keyed_values (expires_at);
