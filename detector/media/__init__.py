"""Image files, video files and live streams, as arrays."""
