"""Facts about label images, rods and points, shared by the steps."""
