"""The Slack bridge: a client of the hub that mirrors channels to Slack and back."""
