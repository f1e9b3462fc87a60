"""One module for each value of `register.method`.

`describe(frame)` keeps what the method needs of a frame.
`align(earlier, later, settings, known) -> Transform` takes two such descriptions.
"""
