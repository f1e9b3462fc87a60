"""What Bact-3D and LCuts share: rods show as ridges of an image, or as troughs if they are hollow."""
