import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.media.addresses import camera_number, public_name


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://ann:sesame@camera:554/1", "rtsp://ann:***@camera:554/1"),
        ("rtsp:/ann:sesame@camera", "rtsp:/ann:***@camera"),
        ("http://camera/v?user=ann&PWD=sesame&n=2", "http://camera/v?user=ann&PWD=***&n=2"),
        ("rtsp://camera/user=ann_password=sesame", "rtsp://camera/user=ann_password=***"),
        ("http://camera:8080/video", "http://camera:8080/video"),
        ("photos/key=1@2x.jpg", "photos/key=1@2x.jpg"),
    ],
)
def test_public_names(address, shown):
    assert public_name(address) == shown


@given(st.text("ab@:/#?% &=\n", max_size=12))
def test_any_password_is_masked_whole(password):
    assert public_name(f"rtsp://ann:{password}@camera/1") == "rtsp://ann:***@camera/1"


def test_a_number_is_a_camera_unless_it_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").touch()
    names = [0, "0", "/dev/video2", "1", "0.mp4"]
    assert [camera_number(name) for name in names] == [0, 0, 2, None, None]
