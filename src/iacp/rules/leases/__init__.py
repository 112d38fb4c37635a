"""Who holds what, and until when."""
