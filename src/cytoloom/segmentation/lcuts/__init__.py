"""LCuts: cells as straight runs of points (Wang 2021, 2.3)."""
