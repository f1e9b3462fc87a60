"""The segment step: from an image to one label a cell."""
