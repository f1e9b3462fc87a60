"""The register step: maps from each frame to the next."""
