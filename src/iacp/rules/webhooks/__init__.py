"""What the world outside reports, as notes and mail. Each rule answers with a sentence for its sender's log."""
