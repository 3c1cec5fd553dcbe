"""Following people through video, with far less searching than each frame alone would need."""

from detector.following.follow import follow

__all__ = ["follow"]
