"""Simulated specimens and microscopes, with exact truth."""
