"""The error that users are meant to read."""


class DetectorError(ValueError):
    """Bad input or an impossible request. The message is one line naming the file and the cause."""
