"""The report step: one offline page."""
