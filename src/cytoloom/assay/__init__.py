"""From a video's landings to the tables of a repellent assay."""
