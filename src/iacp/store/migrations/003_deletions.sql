ALTER TABLE messages ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;

-- An edit forgets everyone who was shown the message.
CREATE INDEX shown_messages ON shown (workspace, message_id);
