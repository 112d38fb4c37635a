"""Where the time went: spans as they end, and the timeline and the bottlenecks that are made of them."""
