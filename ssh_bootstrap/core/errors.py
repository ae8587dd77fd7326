"""The one error that a user can cause and mend."""


class InputError(ValueError):
    """A file, setting or value that cannot be used. The message is one line naming the cause."""
