"""One module for each value of `track.method`.

`describe(frame)` keeps what the method needs of a frame, with its `.moments`.
`link(before, after, transform, fixed, settings) -> Links` takes two such descriptions, both with cells.
"""
