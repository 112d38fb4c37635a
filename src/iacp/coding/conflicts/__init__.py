"""Conflicts between a repository's checkouts on this machine: when they are worked out, and what the hub is told."""
