import cv2
import numpy as np
import pytest
from skimage import data

from detector.opencv import HOGDescriptor


@pytest.fixture(scope="session")
def original():
    """OpenCV 4's own class."""
    if not hasattr(cv2, "HOGDescriptor"):
        pytest.skip("this OpenCV has no HOGDescriptor to compare with: install 4.14")
    return cv2.HOGDescriptor


@pytest.fixture(scope="session")
def photo():
    """216x200, from the photographs that scikit-image ships."""
    return np.ascontiguousarray(data.astronaut()[:400:2, :432:2])


@pytest.fixture
def people():
    hog = HOGDescriptor()
    hog.setSVMDetector(HOGDescriptor.getDefaultPeopleDetector())
    return hog
