"""Elastic shape analysis, and the filter that mends a track's shapes through time."""
