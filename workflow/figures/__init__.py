"""The tables and figures of both dissertations, made again: what `cytoloom figures` runs."""
