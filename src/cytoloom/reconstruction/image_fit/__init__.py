"""Sizes finer than the labels: rods, blurred as the microscope blurs them, fitted to the image."""
