"""Single-pass facts about label images, shared by the steps."""
