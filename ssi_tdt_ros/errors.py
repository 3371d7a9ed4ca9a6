"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something that the user supplied is unusable; the message names the cause in one line."""
