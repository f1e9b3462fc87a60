"""One module a study. A module without MAKES is a helper that studies share."""
