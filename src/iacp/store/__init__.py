"""Where a workspace is kept. Knows no rule."""
