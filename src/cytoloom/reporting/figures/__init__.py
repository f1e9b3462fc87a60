"""The report's plots. Each function returns a `Plot`, or None if it has nothing to show."""
