"""The manual's examples work, and its links lead somewhere.

Each page runs from top to bottom in a folder of its own, among small rendered stand-ins for the
files that the examples name. A TOML block that starts with `# name.toml` becomes that file.
"""

import ast
import json
import re
import shlex
import shutil
import textwrap
from itertools import groupby, product
from pathlib import Path

import pytest

from detector import Config, Detector
from detector.cli import _app, main
from detector.counting import Scene
from detector.demo import render_clip, write_mot
from detector.media.images import write_image
from tests.datasets.writers import as_coco, as_inria
from tests.following.scenes import film, save

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SHELLS = ("", "sh", "bash", "console")
OTHER_MACHINES = re.compile(r"://|\bcluster\(|(read_video|VideoCapture)\(\d|show=True|imshow")

SEQUENCES = ("my-dataset", "my-frames", "MOT/TUD-Campus", "data/MOT/TUD-Campus")
MODELS = ("mine.npz", "model.npz")


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    clip = render_clip(4, size=(320, 240), people=3, step=3)
    for name in SEQUENCES:
        sequence = write_mot(clip, folder / name)
        (sequence / "det").mkdir()
        shutil.copy(sequence / "gt" / "gt.txt", sequence / "det" / "det.txt")

    pictures = shutil.copytree(sequence / "img1", folder / "holiday")
    write_image(folder / "photo.jpg", clip[0].image)
    main(["detect", str(pictures), "--threshold", "99", "-o", str(folder / "walk.mp4")])
    (folder / "recordings").mkdir()
    shutil.copy(save(film([], 0.5), folder / "shop.mp4"), folder / "recordings")
    for name in MODELS:
        Detector.load().save(folder / name)

    labelled = {
        path: frame.boxes.round().astype(int).tolist()
        for path, frame in zip(sorted(pictures.iterdir()), clip, strict=True)
    }
    for root, split in product(("INRIAPerson", "data/INRIAPerson"), ("Train", "Test")):
        as_inria(folder / root / split, labelled)
    as_coco(folder / "yard", labelled)
    labels = folder / "yard" / "annotations.json"
    coco = json.loads(labels.read_text())
    results = [box | {"score": 1} for box in coco["annotations"]]
    shutil.copytree(pictures, folder / "val2017")
    shutil.copy(labels, folder / "instances_val2017.json")
    (folder / "results.json").write_text(json.dumps(results))
    coco["categories"] += [{"id": 2, "name": "worker"}, {"id": 3, "name": "visitor"}]
    coco["annotations"][0]["category_id"] = 2
    labels.write_text(json.dumps(coco))
    return folder


def commands_in(script):
    """The arguments of each `detector` command, without comments, pipes and redirections."""
    for line in script.replace("\\\n", " ").splitlines():
        if not re.search(r"(^|[$&;] )\s*(\S+/)?detector ", line):
            continue
        words = shlex.split(line, comments=True)
        for _, part in groupby(words, lambda word: word in ("$", "&&", ";", "|", ">")):
            program, *arguments = part
            if Path(program).name == "detector":
                yield arguments


def can_run(arguments):
    """Not with a stream, cluster, display or camera. The demo is slow, and has its own test."""
    if OTHER_MACHINES.search(" ".join(arguments)) or arguments[0] == "demo":
        return False
    _, bound, _ = _app().parse_args(arguments, exit_on_error=False)
    camera = any(str(source).isdigit() or str(source).startswith("/dev/") for source in bound.args)
    return not (camera or bound.kwargs.get("show") or bound.kwargs.get("scheduler"))


def try_shell(script):
    for arguments in commands_in(script):
        print("$ detector", shlex.join(arguments))
        _app().parse_args(arguments, exit_on_error=False)
        if can_run(arguments):
            main(arguments)


def try_python(code, page, namespace):
    """Of an example that needs a device or another machine, only the imports run."""
    tree = ast.parse(code)
    if OTHER_MACHINES.search(code):
        tree.body = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    print(code)
    exec(compile(tree, f"<an example in {page.name}>", "exec"), namespace)


def try_settings(text):
    named = re.match(r"# ([\w-]+\.toml)", text)
    path = Path(named[1] if named else "settings.toml")
    path.write_text(text, "utf-8")
    if re.search(r"^\[(lines|zones|ignore)\]", text, re.MULTILINE):
        Scene(file=path)
    else:
        Config.load(path)


@each_page
def test_the_examples_run(page, stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    namespace = {}
    manual = page.read_text("utf-8")
    if page.parent.name == "how-to":  # every step runs, with a recording for the camera
        manual = re.sub(r"rtsp://[\w:@/]+", "walk.mp4", manual).replace(" --show", "")
    for language, indented in FENCE.findall(manual):
        text = textwrap.dedent(indented)
        if language == "python":
            try_python(text, page, namespace)
        elif language == "toml" and not re.search(r"^\[(project|tool)\b", text, re.MULTILINE):
            try_settings(text)
        elif language in SHELLS:
            try_shell(text)


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("detector detect photo.jpg --stride 2  # it's quick", [True]),
        ("$ pip install . && .venv/bin/detector demo && detector info | head", [False, True]),
        ("detector detect photo.jpg \\\n  --show", [False]),
        ("detector detect --json 0", [False]),
        ("detector detect rtsp://camera.invalid/1", [False]),
        ("detector train data -o m.npz --scheduler host.invalid:8786", [False]),
        ("pip install pedestrian-detector pytest", []),
    ],
)
def test_commands_are_found_and_only_local_ones_run(line, runs):
    assert [can_run(arguments) for arguments in commands_in(line)] == runs


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_the_links_resolve(page):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r'(?:\]\(|src=")([^\s)":]+)[\s)"]', prose(page))
    assert [link for link in links if not resolves(link)] == []
