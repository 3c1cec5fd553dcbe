"""What every other part builds on: errors, settings, boxes and small shared tools."""
