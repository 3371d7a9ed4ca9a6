"""Which kind of recording a path is."""

from pathlib import Path
from typing import TYPE_CHECKING

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES, ImageFiles
from ssi_tdt_ros.recordings.frames import Recording, visible_files
from ssi_tdt_ros.recordings.stated_rate import stated_fps

if TYPE_CHECKING:
    from ssi_tdt_ros.recordings.bag import Bag

BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd", ".bag.active")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".m4v", ".webm", ".mpg", ".mpeg", ".ts", ".mts")
_IMAGE_SUBFOLDERS = (".", "img", "img1", "color")


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or bool(visible_files(path, BAG_SUFFIXES))
    return path.name.lower().endswith(BAG_SUFFIXES)


def open_bag(path: Path) -> "Bag":
    from ssi_tdt_ros.recordings.bag import Bag  # slow to import, as PyAV is

    return Bag(path, BAG_SUFFIXES)


def images_in(folder: Path) -> list[Path]:
    """A folder's frames: the fullest of the places where benchmarks keep them."""
    places = (folder / name for name in _IMAGE_SUBFOLDERS)
    return max((visible_files(p, IMAGE_SUFFIXES) for p in places if p.is_dir()), key=len)


def sequence_folder(path: Path) -> Path:
    """Where the files about these frames lie: above a benchmark's folder of images."""
    return path.resolve().parent if path.resolve().name in _IMAGE_SUBFOLDERS else path


def open_recording(
    path: Path, topic: str | None = None, fps: float | None = None, depth: str | None = None
) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if is_bag(path):
        from ssi_tdt_ros.recordings.bag_images import BagImages

        return BagImages(open_bag(path), topic, depth)
    if topic is not None or depth is not None:
        raise InputError(f"--{'topic' if topic else 'depth'} is for bags, and {path} is not one")
    if path.is_dir():
        images, videos = images_in(path), visible_files(path, VIDEO_SUFFIXES)
        if len(images) > (len(videos) == 1):  # a lone picture beside a video is its preview
            return ImageFiles(images, fps or stated_fps(sequence_folder(path)))
        if len(videos) != 1:
            found = f"{len(videos)} videos; name one" if videos else "no images, video or bag"
            raise InputError(f"{path} holds {found}")
        (path,) = videos
    from ssi_tdt_ros.recordings.video import Video

    return Video(path, fps)
