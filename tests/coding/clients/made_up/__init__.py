"""A client that has nothing in common with the real ones."""
