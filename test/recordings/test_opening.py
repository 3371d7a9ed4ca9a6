import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from helpers import clip, stamp_of, write_bag, write_images
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import CutOffError, in_order
from ssi_tdt_ros.recordings.opening import open_recording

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


@pytest.mark.parametrize(
    "names",
    [
        ["1600000002.5", "1600000002.535", "1600000002.57", "1600000003"],
        ["cam1.1", "cam1.2", "cam1.9", "cam1.10"],
        ["12.30.9", "12.30.10", "12.31.1"],
        ["1600000002000000001", "1600000002000000002", "a-2", "A-10"],
    ],
)
def test_frames_are_in_the_order_of_their_names(names):
    paths = [Path(f"{name}.png") for name in names]
    assert in_order(reversed(paths)) == paths


def test_a_first_stamp_of_zero_does_not_end_the_span(tmp_path):
    (folder := tmp_path / "bag").mkdir()
    for first, images in enumerate((IMAGES[:1], IMAGES[1:])):
        part = write_bag(tmp_path / f"{first}", images, first=first, stamped=bool(first))
        next(part.glob("*.mcap")).rename(folder / f"{first}.mcap")
    assert [frame.index for frame in open_recording(folder).between(0.05, 0.2)] == [2, 3, 4, 5, 6]


@pytest.mark.parametrize(("kind", "kept"), [("mcap", 0), ("sqlite3", 0), ("sqlite3", 0.6)])
@pytest.mark.parametrize("broken", [1, 2])
def test_a_split_bag_gives_its_whole_parts(tmp_path, kind, kept, broken):
    (folder := tmp_path / "bag").mkdir()
    for part in range(3):
        bag = write_bag(tmp_path / f"{part}", IMAGES[:4], kind, first=4 * part)
        data = (file := next(bag.glob("*.[md]*[p3]"))).read_bytes()
        (folder / file.name).write_bytes(data[: int(kept * len(data))] if part == broken else data)
    stamps = []
    with pytest.raises(CutOffError, match=f"bag/{broken}"):
        stamps.extend(frame.stamp for frame in open_recording(folder).frames())
    assert {stamp_of(i) for i in range(12) if i // 4 != broken} <= set(stamps)


def test_messages_that_a_killed_recorder_left_in_the_journal_are_read(tmp_path):
    file = next(write_bag(tmp_path / "bag", IMAGES, "sqlite3").glob("*.db3"))
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        late = database.execute("SELECT * FROM messages WHERE id > 8").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 8; PRAGMA journal_mode=WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        shutil.copytree(file.parent, tmp_path / "killed")
    assert_whole(tmp_path / "killed")
