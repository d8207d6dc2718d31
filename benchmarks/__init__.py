"""Speed and memory: beside the fastest peers, and at ten times the size."""
