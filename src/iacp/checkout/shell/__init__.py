"""What a shell command would do to files. What cannot be understood is allowed."""
