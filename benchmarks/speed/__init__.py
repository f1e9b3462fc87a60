"""`make bench`: times and peak memory of every step and method, beside other tools."""
