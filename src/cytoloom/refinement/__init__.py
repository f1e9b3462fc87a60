"""The refine step: splitting and merging labels by their shape."""
