"""What will go wrong when the work of two checkouts is merged. It only reads their repositories."""
