"""The reconstruct step: cell models and surfaces."""
