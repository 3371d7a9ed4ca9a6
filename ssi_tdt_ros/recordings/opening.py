"""Which kind of recording a path is."""

from pathlib import Path
from typing import TYPE_CHECKING

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES, ImageFiles
from ssi_tdt_ros.recordings.frames import Recording, visible_files
from ssi_tdt_ros.recordings.video import VIDEO_SUFFIXES, Video

if TYPE_CHECKING:
    from ssi_tdt_ros.recordings.bag import Bag

BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd")
_IMAGE_SUBFOLDERS = (".", "img", "img1", "color")


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or bool(visible_files(path, BAG_SUFFIXES))
    return path.name.lower().endswith(BAG_SUFFIXES)


def open_bag(path: Path) -> "Bag":
    from ssi_tdt_ros.recordings.bag import Bag  # rosdep installs no rosbags; videos need none

    return Bag(path, BAG_SUFFIXES)


def images_in(folder: Path) -> list[Path]:
    """A folder's frames: the fullest of the places where benchmarks keep them."""
    places = (folder / name for name in _IMAGE_SUBFOLDERS)
    return max((visible_files(p, IMAGE_SUFFIXES) for p in places if p.is_dir()), key=len)


def open_recording(path: Path, topic: str | None = None, fps: float | None = None) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if is_bag(path):
        from ssi_tdt_ros.recordings.bag_images import BagImages

        return BagImages(open_bag(path), topic)
    if topic is not None:
        raise InputError(f"--topic is for bags, and {path} is not one")
    if not path.is_dir():
        return Video(path, fps)
    images, videos = images_in(path), visible_files(path, VIDEO_SUFFIXES)
    if len(videos) == 1 and len(images) <= 1:  # a lone picture beside a video is its preview
        return Video(videos[0], fps)
    if not images:
        found = f"{len(videos)} videos; name one" if videos else "no images, video or bag"
        raise InputError(f"{path} holds {found}")
    return ImageFiles(images, fps)
