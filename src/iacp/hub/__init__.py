"""Runs the rules against the store: the writer, timers, watchers and tokens."""
