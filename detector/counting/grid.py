"""One frame with coordinates on it, for placing shapes."""

from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.counting.backdrop import Backdrop
from detector.counting.overlay import draw_grid, draw_scene
from detector.counting.scene import Scene
from detector.media.addresses import VideoSource
from detector.media.authorship import check_copy_writable
from detector.media.images import write_image
from detector.media.marks import Mark
from detector.media.video import read_video
from detector.output.drawing import rgb_copy
from detector.pipeline.sources import find_sources


def write_grid(
    path: PathLike,
    source: VideoSource,
    scene: Scene,
    *,
    overwrite: bool = False,
    timeout: float = 10,
) -> tuple[int, int]:
    """Give the picture's size. A folder shows its first video or picture."""
    found, problems = find_sources([source])
    if not found:
        raise problems[0]
    check_copy_writable(path, [one.address for one in found if one.kind != "stream"], overwrite)
    if found[0].kind == "picture":
        canvas = rgb_copy(found[0].address)
    else:
        backdrop = Backdrop()
        with read_video(found[0].address, timeout=timeout) as video:
            for frame in video:
                if not backdrop.offer(frame):
                    break
        if backdrop.frame is None:
            raise DetectorError(f"{video.name}: has no frames")
        canvas = rgb_copy(backdrop.frame.image)
    draw_grid(canvas)
    draw_scene(canvas, scene)
    write_image(path, canvas, mark=Mark.COPY)
    return canvas.shape[1], canvas.shape[0]
