"""What the hub decides. Plain functions of a `World`, a caller and a command. No I/O, no clock."""
