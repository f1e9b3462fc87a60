"""Comparison of labels and lineages with a truth."""
