"""The error that users see without a traceback."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file or setting, the cause and the remedy."""
