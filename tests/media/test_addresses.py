from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import Config, Detector, DetectorError, load_dataset
from detector.core.masking import without_secrets
from detector.media.addresses import camera_number, distinct_names, file_stem, public_name
from detector.media.images import read_image


@pytest.mark.parametrize(
    "address",
    [
        "http://camera:8080/video",
        "rtsp://10.0.0.7:554/Streaming/Channels/101",
        "rtsp://[::1]:554/cam/realmonitor?channel=2&subtype=0",
        "rtsp://camera/h264Preview_01_main",
        "rtsp://nvr:8554/front_door",
        "rtsp://nvr:8554/Driveway2",
        "rtsp://camera/axis-media/media.amp",
        "http://camera/cgi-bin/snapshot.cgi",
        "http://nvr/hls/lobby/index.m3u8",
        "http://camera/axis-cgi/mjpg/video.cgi?camera=2&resolution=640x480",
        "http://nvr/api/stream.mjpeg?src=garage",
        "https://example.com/clips/PETS09-S2L1.mp4",
        "photos/key=1@2x.jpg",
        "C:/Users/ann/IMG_0001.JPG",
    ],
)
def test_harmless_addresses_are_shown_whole(address):
    assert public_name(address) == without_secrets(address) == address


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://ann:sesame@camera:554/1", "rtsp://ann:***@camera:554/1"),
        ("rtsp:/ann:sesame@camera", "rtsp:/ann:***@camera"),
        ("ann:sesame@camera/1", "ann:***@camera/1"),
        ("sesame@10.0.0.7/1", "***@10.0.0.7/1"),
        ("10.0.0.7/v?psw=sesame", "10.0.0.7/v?***"),
        ("http://sesame@camera/1", "http://***@camera/1"),
        ("http://sesame:@camera/1", "http://***@camera/1"),
        ("http://ann:sesame", "http://***"),
        ("http://camera/v?user=ann&PWD=sesame&n=2", "http://camera/v?user=***&PWD=***&n=2"),
        ("http://camera/v?jwt=sesame&sesame#sesame", "http://camera/v?***&***#***"),
        ("http://camera/v?pwd=open&ses=ame", "http://camera/v?pwd=***&***"),
        ("http://10.0.0.7:81/a?pwd=open@sesame", "http://10.0.0.7:81/a?pwd=***"),
        ("http://camera:81/a?pwd=open@sesame", "http://***"),
        ("rtsp://nvr/user=ann_password=se/same_ch=1", "rtsp://nvr/user=***_password=***_ch=1"),
        ("rtsp://nvr/SESAME/hunter2/x7Kq9/123456/1", "rtsp://nvr/***/***/***/***/1"),
        ("rtsp://nvr/sesame/Swordfish/open-door/live", "rtsp://nvr/***/***/***/live"),
        ("http://nvr/video?id=sesame", "http://nvr/video?id=***"),
        ("rtsp://nvr/token/sesame/1", "rtsp://nvr/token/***/1"),
        ("rtsp://nvr/quixotazebumoli/1", "rtsp://nvr/***/1"),
        ("rtsp://ann:open sesame@camera/1", "rtsp://ann:***@camera/1"),
    ],
)
def test_all_else_is_masked_alone_in_a_message_and_twice(address, shown):
    assert public_name(address) == shown
    for name in (address, shown):
        assert without_secrets(f"error: {name}: no such file") == f"error: {shown}: no such file"


@given(st.text("qz1@:/#?% &=\n", max_size=12))
def test_no_part_of_any_password_shows(password):
    address = f"rtsp://ann:{password}@camera/door"
    assert public_name(address) in (
        "rtsp://ann:***@camera/door",
        "rtsp://***@camera/door",
        "rtsp://***",
    )
    for form in (address, Path(address)):
        assert not set("qz1") & set(without_secrets(f"{form}: absent", [address]))


@given(st.uuids().map(str) | st.from_regex(r"[A-Z][0-9][a-z][A-Za-z0-9]{5,20}", fullmatch=True))
def test_a_token_shows_nowhere(token):
    for rest in (f"{token}@nvr/1", f"nvr/{token}", f"nvr/{token}/a.mp4", f"nvr/?id={token}"):
        assert token[:8] not in public_name(f"http://{rest}")


@pytest.mark.parametrize("call", [Detector.load, Config.load, load_dataset, read_image])
@pytest.mark.parametrize("form", [str, Path, lambda url: url.removeprefix("http://")])
def test_a_url_in_place_of_a_file_is_masked(call, form):
    with pytest.raises(DetectorError) as caught:
        call(form("http://ann:sesame@camera/a?jwt=sesame"))
    assert "camera" in str(caught.value) and "sesame" not in str(caught.value)


def test_a_real_file_keeps_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("12:30@door.mp4").touch()
    assert str(DetectorError("12:30@door.mp4: empty")) == "12:30@door.mp4: empty"


def test_cameras_stay_apart_and_a_short_secret_leaves_no_trace():
    rests = ["aB3dE5fG7hI9jK1l", "zY3dE5fG7hI9jK1l", "v?pwd=1", "v?pwd=2", "v?pwd=1&ch=2"]
    addresses = [f"rtsp://ann:sesame@nvr:554/{rest}" for rest in rests]
    assert public_name(addresses[0]) != public_name(addresses[1])
    assert public_name(addresses[2]) == public_name(addresses[3])
    stems = [file_stem(name) for name in distinct_names(addresses).values()]
    assert len(set(stems)) == 5
    assert stems[2:] == ["nvr-554-v", "nvr-554-v-2", "nvr-554-v-ch-2"]
    assert file_stem(public_name(0)) == "camera-0"


def test_a_number_is_a_camera_unless_it_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").touch()
    names = [0, "0", "/dev/video2", "1", "0.mp4"]
    assert [camera_number(name) for name in names] == [0, 0, 2, None, None]
