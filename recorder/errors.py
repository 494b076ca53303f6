"""The error that a user can mend."""


class InputError(Exception):
    """Shown as one message with no traceback, so it names the file, the line and the cure."""
