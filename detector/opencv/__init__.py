"""A stand-in for `cv2.HOGDescriptor`, which OpenCV 5 no longer has."""

from detector.opencv.descriptor import HOGDescriptor, HOGDescriptor_getDefaultPeopleDetector

__all__ = ["HOGDescriptor", "HOGDescriptor_getDefaultPeopleDetector"]
