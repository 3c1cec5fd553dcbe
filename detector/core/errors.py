"""The error that users are meant to read."""

from detector.core.masking import without_secrets


class DetectorError(ValueError):
    """Bad input or an impossible request. The message is one line naming the file and the cause.

    A URL may be given wherever a file is expected, so every message has its secrets masked.
    """

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))
