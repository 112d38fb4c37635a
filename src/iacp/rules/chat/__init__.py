"""Messages: who may say what, and whom it reaches."""
