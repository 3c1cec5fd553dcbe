"""The error that users are meant to read."""

from detector.core.masking import without_secrets


class DetectorError(ValueError):
    """Bad input or an impossible request. The message is one line naming the file and the cause.

    A URL may be given wherever a file is expected, so every message has its secrets masked.
    """

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


def explain_import(error: Exception) -> str | None:
    """What to do about the one failed import that a sound installation can have."""
    if isinstance(error, ImportError) and ("libGL" in str(error) or "libglib" in str(error)):
        return "OpenCV needs system libraries: apt install libgl1 libglib2.0-0"
    return None
