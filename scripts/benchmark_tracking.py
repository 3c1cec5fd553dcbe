"""`detector detect --track --json` beside YOLOX-Nano with ByteTrack. Needs Linux and ffmpeg."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import cyclopts
from PIL import Image

from detector import load_dataset, read_video
from detector.evaluation import read_detections, score

OURS = [sys.executable, "-m", "detector", "detect", "--track", "--json", "--threads", "1"]
PEER = [sys.executable, Path(__file__).with_name("yolox.py")]
DECODE = """
import av, sys
with av.open(sys.argv[1]) as video:
    video.streams.video[0].codec_context.thread_count = 1
    for _ in video.decode(video=0):
        pass
"""
H264 = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p"]

app = cyclopts.App(help=__doc__)


@app.command
def accuracy(data: Path, *, yolox: Path) -> None:
    """Score both on the labelled sequences in the folder of public data."""
    print("| Sequence | Tracker | MOTA | IDF1 | HOTA | People |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        pets, mall = (data / "videos" / f"{name}.mp4" for name in ("PETS09-S2L1", "MOT16-11"))
        campus, film = data / "MOT" / "TUD-Campus", Path(scratch, "TUD-Campus.avi")
        _ffmpeg("-r", 25, "-i", campus / "img1" / "%06d.jpg", "-c", "copy", film)
        for video, sequence, strides in [
            (pets, _sequence(pets, Path(scratch)), (1, 3, 7)),
            (film, campus, (1,)),
            (mall, _sequence(mall, Path(scratch)), (1,)),
        ]:
            source = campus / "img1" if video == film else video
            for stride in strides:
                name = "`--track`" if stride == 1 else f"`--track --stride {stride}`"
                _score(name, [*OURS, source, "--stride", stride], sequence, stride)
            _score("YOLOX-Nano, ByteTrack", [*PEER, yolox, video], sequence, 1)


@app.command
def speed(data: Path, vtest: Path, *, yolox: Path, clips: Path, repeats: int = 4) -> None:
    """CPU time of the whole commands. Each video plays `repeats` times over, to drown start-up.

    Parameters
    ----------
    clips
        A folder for the test videos, which are kept for the next run.
    """
    clips.mkdir(exist_ok=True)
    pets, mall = (data / "videos" / f"{name}.mp4" for name in ("PETS09-S2L1", "MOT16-11"))
    small = _made(clips / "small.mp4", "-r", 25, "-i", pets, "-s", "640x480", *H264)
    large = _made(clips / "large.mp4", "-i", pets, "-s", "1920x1080", *H264)
    _cpu([*OURS, pets])  # compiles, if this is the first run
    print("| Video | Frames | Ours, ms | Peer, ms | Ratio |\n" + "| --- " * 5 + "|")
    for name, video in {
        "PETS09, 768x576, 7 a second": pets,
        "`vtest.avi`, 768x576, 10 a second": vtest,
        "PETS09 at 640x480, played at 25 a second": small,
        "PETS09 at 1920x1080": large,
        "MOT16-11, hand-held, 1920x1080, 30 a second": mall,
    }.items():
        path = clips / f"{video.stem}-{repeats}{video.suffix}"
        long = _made(path, "-stream_loop", repeats - 1, "-i", video, "-c", "copy")
        (peer, _), (ours, lines) = _side_by_side([*PEER, yolox, long], [*OURS, long])
        each = 1000 / (frames := lines.count("\n"))
        row = f"{frames:,} | {ours * each:.2f} | {peer * each:.2f} | {peer / ours:.1f}x"
        print(f"| {name} | {row} |", flush=True)


@app.command
def empty(data: Path, *, clips: Path, frames: int = 10_000) -> None:
    """CPU time against decoding alone, for an empty street with noise and slowly changing light."""
    clips.mkdir(exist_ok=True)
    nobody = "select='not(mod(n,20))',tmedian=radius=15,select='eq(n,5)'"
    pets = data / "videos" / "PETS09-S2L1.mp4"
    street = _made(clips / "street.png", "-i", pets, "-vf", nobody, "-frames:v", 1)
    weather = (
        f"format=yuv420p,loop={frames}:1,setpts=N/25/TB,"
        "eq=brightness='0.15*sin(t/40)':eval=frame,noise=alls=8:allf=t"
    )
    path = clips / f"empty-{frames}.mp4"
    video = _made(path, "-i", street, "-vf", weather, "-frames:v", frames, *H264)
    (ours, lines), (decoding, _) = _side_by_side(
        [*OURS, video], [sys.executable, "-c", DECODE, video]
    )
    boxes = lines.count('"box"')
    print(
        f"{ours:.1f} s against {decoding:.1f} s to decode: {ours / decoding:.2f}x. {boxes} boxes."
    )


def _ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *map(str, arguments)], check=True)


def _made(path: Path, *arguments: object) -> Path:
    if not path.exists():
        _ffmpeg(*arguments, path)
    return path


def _cpu(command: list) -> tuple[float, str]:
    """The seconds that a command takes, and what it prints."""
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        printed = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(words)}")
    return usage.ru_utime + usage.ru_stime, printed


def _side_by_side(slow: list, quick: list) -> list[tuple[float, str]]:
    """`quick` repeats while `slow` runs, on one core, so that its changing pace affects both."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with ThreadPoolExecutor(1) as pool:
        long, short = pool.submit(_cpu, slow), [_cpu(quick)]
        while not long.done():
            short.append(_cpu(quick))
    return [long.result(), (fmean(seconds for seconds, _ in short), short[0][1])]


def _sequence(video: Path, scratch: Path) -> Path:
    """A video's labels as a MOT folder. Scoring reads no pixels, so its frames are blank."""
    folder = scratch / video.stem
    for part in ("gt", "img1"):
        (folder / part).mkdir(parents=True)
    shutil.copyfile(video.with_suffix(".gt.txt"), folder / "gt" / "gt.txt")
    with read_video(video) as frames:
        Image.new("1", next(frames).size).save(folder / "blank.png")
        for number in range(1, frames.length + 1):
            (folder / "img1" / f"{number:06d}.png").hardlink_to(folder / "blank.png")
    return folder


def _score(name: str, command: list, sequence: Path, stride: int) -> None:
    data = load_dataset(sequence)
    with tempfile.TemporaryDirectory() as scratch:
        (results := Path(scratch, "tracks.jsonl")).write_text(_cpu(command)[1])
        found = read_detections(results, data)[::stride]
    tracks = score(found, replace(data, samples=data.samples[::stride])).tracks
    figures = " | ".join(f"{100 * rate:.1f}" for rate in (tracks.mota, tracks.idf1, tracks.hota))
    people = f"{tracks.people_counted} of {tracks.people_labelled}"
    print(f"| {sequence.name} | {name} | {figures} | {people} |", flush=True)


if __name__ == "__main__":
    app()
