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
