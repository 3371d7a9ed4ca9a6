import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest

from helpers import clip, stamp_of, write_bag, write_images
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import CutOffError
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.recordings.video import VideoWriter

IMAGES = clip("walk", 12)[0]


def assert_whole(path, offset=0):
    frames = list(open_recording(path).frames())
    assert [frame.stamp for frame in frames] == [stamp_of(i) + offset for i in range(12)]
    np.testing.assert_array_equal([frame.image for frame in frames], IMAGES)


@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
@pytest.mark.parametrize("kind", ["mcap", "sqlite3"])
def test_folder_bare_file_and_no_metadata(tmp_path, kind, compression):
    bag = write_bag(tmp_path / "bag", IMAGES, kind, compression=compression)
    assert_whole(bag)
    (bag / "metadata.yaml").unlink()
    assert_whole(bag)
    assert_whole(next(bag.iterdir()))


def test_ros1_and_compressed_images(tmp_path):
    assert_whole(write_bag(tmp_path / "a.bag", IMAGES, "ros1", png=True))


def test_no_type_definitions(tmp_path):
    bag = write_bag(tmp_path / "bag", IMAGES, "sqlite3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    assert_whole(bag)


def test_split_files_are_read_in_natural_order(tmp_path):
    (tmp_path / "bag").mkdir()
    for index, image in enumerate(IMAGES):
        part = write_bag(tmp_path / f"part{index}", [image], first=index)
        next(part.glob("*.mcap")).rename(tmp_path / "bag" / f"bag_{index}.mcap")
    assert_whole(tmp_path / "bag")


def test_zero_stamps_give_way_to_the_bags_times(tmp_path):
    assert_whole(write_bag(tmp_path / "bag", IMAGES, stamped=False), offset=5000)


def test_a_cut_mcap_gives_every_whole_frame_then_says_so(tmp_path):
    file = next(write_bag(tmp_path / "bag", IMAGES).glob("*.mcap"))
    file.write_bytes(file.read_bytes()[: int(7.5 * IMAGES[0].nbytes)])
    images = []
    with pytest.raises(CutOffError, match="cut off"):
        images.extend(frame.image for frame in open_recording(file.parent).frames())
    np.testing.assert_array_equal(images, IMAGES[:7])


def test_topics(tmp_path):
    bag = write_bag(tmp_path / "bag", IMAGES, topics=("/left", "/right"))
    with pytest.raises(InputError, match=r"several image topics.*/left, /right"):
        open_recording(bag)
    assert open_recording(bag, "right").count == 12


def test_images_in_natural_order_between_times(tmp_path):
    folder = write_images(tmp_path / "frames", IMAGES, "f{}.PNG")
    (folder / "._f1.png").write_text("a resource fork")
    frames = list(open_recording(folder, fps=10).between(0.3, 1.0))
    assert [frame.index for frame in frames] == list(range(3, 11))
    np.testing.assert_array_equal([frame.image for frame in frames], IMAGES[3:11])


def write_video(path):
    with closing(VideoWriter(path)) as writer:
        for index, image in enumerate(IMAGES):
            writer.write(image, index * 10**8)
    return path


def test_video_keeps_its_rate_and_is_read_upright(tmp_path):
    path = write_video(tmp_path / "phone.mp4")
    data = bytearray(path.read_bytes())
    at = data.index(b"tkhd") + 44
    data[at : at + 36] = struct.pack(">9i", 0, 1 << 16, 0, -(1 << 16), 0, 0, 0, 0, 1 << 30)
    path.write_bytes(data)
    frames = list(open_recording(path).frames())
    assert [frame.stamp for frame in frames] == [index * 10**8 for index in range(12)]
    assert np.abs(frames[0].image - np.rot90(IMAGES[0], -1).astype(int)).mean() < 6


def test_a_cut_video_is_not_taken_for_whole(tmp_path):
    path = write_video(tmp_path / "cut.avi")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(CutOffError, match="of its 12 frames"):
        list(open_recording(path).frames())
