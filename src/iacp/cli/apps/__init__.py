"""`iacp app`: making and examining an app on the handoff kit. None of it needs a hub."""
