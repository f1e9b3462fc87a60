"""Training of the segmentation model on simulated images."""
