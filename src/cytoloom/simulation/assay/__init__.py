"""Rendered arm-in-cage video with an exact truth. Pictures are float32 RGB from 0 to 1 until filmed."""
