"""Arm-in-cage video with exact truth, for measuring only. It shares no code with the training renderer."""
