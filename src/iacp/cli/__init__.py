"""The command line for people: a client of the hub's public API, through the SDK."""
