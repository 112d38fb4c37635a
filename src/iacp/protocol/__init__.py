"""The vocabulary that the hub and its clients share. No I/O."""
