"""The text that an agent is given, built by rules and within a budget."""
