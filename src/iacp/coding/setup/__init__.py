"""Installing IACP into a coding client's user-level settings, and taking it out again."""
