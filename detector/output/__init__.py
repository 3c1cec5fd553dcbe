"""What becomes of detections: tracks, drawings, results files and the preview."""
