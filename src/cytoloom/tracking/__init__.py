"""The track step: links, divisions and repairs from neighbouring frames."""
