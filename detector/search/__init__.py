"""Finding candidates in a picture: the pyramid, the scan, the cascade and suppression."""
