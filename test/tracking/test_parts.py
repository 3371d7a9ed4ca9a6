"""Each part by itself."""

import pickle

import cv2
import numpy as np
import pytest

from helpers import clip
from ssi_tdt_ros.interface.drawing import annotate
from ssi_tdt_ros.scenes.covers import SIDES, slid_over
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, with_noise
from ssi_tdt_ros.tracking import Box, Estimate, Reason, Settings, State, Tracker
from ssi_tdt_ros.tracking.appearance.gallery import Descriptors
from ssi_tdt_ros.tracking.appearance.similarity import ColourBands
from ssi_tdt_ros.tracking.appearance.training import Training
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.frame.figure import FigureGround
from ssi_tdt_ros.tracking.frame.grid import Grid
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.manager import Mode
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.parts import Parts
from ssi_tdt_ros.tracking.pose import Pose


def steps_of(images, box, variant="ssi-tdt", **parts):
    steps = []
    tracker = Tracker(Settings(variant=variant), parts=Parts(on_decision=steps.append, **parts))
    tracker.init(images[0], box)
    for image in images[1:]:
        tracker.update(image)
    return steps


def seen_colours(images):
    camera = Camera(Parameters().light_memory)
    last = [camera.see(Picture.of(image), None, 1 / 30)[0] for image in images][-1]
    return last.window(Pose(240, 135, 40, 40), 1, 1, (8, 8)).mean(axis=(0, 1))


def test_a_change_of_light_is_undone():
    scene = backdrop(0, 480, 270)
    dimmed = [
        cv2.transform(scene, np.diag(1 - n * np.array([0.065, 0.05, 0.035]))) for n in range(11)
    ]
    np.testing.assert_allclose(seen_colours(dimmed), seen_colours([scene]), rtol=0.1)


def test_so_is_one_in_a_dark_room_that_a_shaken_camera_sees():
    rng, scene = np.random.default_rng(0), backdrop(0, 480, 270) // 4
    turns = [cv2.getRotationMatrix2D((240, 135), angle, 1.2) for angle in rng.uniform(-6, 6, 11)]
    shaken = [cv2.warpAffine(scene, each, (480, 270)) for each in turns]
    dimmed = [
        cv2.transform(image, np.diag(1 - n * np.array([0.065, 0.05, 0.035])))
        for n, image in enumerate(shaken)
    ]
    np.testing.assert_allclose(seen_colours(dimmed), seen_colours(shaken[-1:]), rtol=0.15)


def test_something_bright_that_comes_into_view_is_no_change_of_light():
    images = [backdrop(0, 480, 270) for _ in range(11)]
    for index, image in enumerate(images):
        image[:, : 15 * index] = 250, 250, 120
    np.testing.assert_array_equal(seen_colours(images), seen_colours(images[:1]))


@pytest.mark.parametrize("is_another", [False, True])
def test_the_injected_similarity_says_who_has_come_back(is_another):
    class Stranger(ColourBands):
        is_on = False

        def describe(self, window, place):
            bands = super().describe(window, place)
            return np.roll(bands, 4, axis=1) if Stranger.is_on else bands

    (images, labels), tracker = clip("walk"), Tracker(parts=Parts(similarity=Stranger))
    tracker.init(images[0], labels[0])
    assert all(tracker.update(image).is_tracking for image in images[1:30])
    Stranger.is_on = is_another
    later = [tracker.update(image) for image in [images[0] * 0] * 20 + [*images[30:50]]]
    assert later[-1].is_tracking != is_another


def test_a_box_at_the_edge_of_a_flickering_picture_does_not_seem_to_move():
    rng, grid, figures = np.random.default_rng(0), Grid(60, 60), FigureGround(Parameters())
    side = grid.rows + 2 * 12
    outside = np.arange(side) < np.full((side, 1), 12)
    for stamp in (0.0, 0.1):
        figures.advance(0j, stamp)
        window = rng.integers(90, 130, (side, side, 1), np.uint8).repeat(3, 0).repeat(3, 1)
        seen = figures.separate(grid, window.repeat(3, 2), np.eye(3), outside)
    assert seen.change[~outside].mean() > 0.15
    assert seen.contrast[:, 12].mean() < seen.contrast[:, 18].mean() + 0.02


def test_a_cover_crosses_the_rim_of_a_box_and_a_turn_on_the_spot_does_not():
    def modes(images, box):
        return [each.decision.mode for each in steps_of(images, box)]

    image, box = backdrop(0, 320, 240), Box(140, 70, 40, 100)
    paste(image, figure(0), box)
    covered = [frame for frame, _ in slid_over(image, box, backdrop(50, 400, 400), SIDES[0], 4)]
    assert set(modes(covered[:50], box)[40:]) == {Mode.STANDING}
    turned = image.copy()
    turned[90:130, 150:170] = 255 - image[90:130, 150:170]
    assert set(modes([image] * 30 + [turned] * 45, box)[-15:]) == {Mode.FOLLOWING}


@pytest.mark.parametrize(("side", "is_stranded"), [(160, True), (60, False)])
def test_a_box_left_on_the_background_is_told_from_one_whose_target_has_stopped(side, is_stranded):
    rng, images = np.random.default_rng(0), []
    for index in range(110):
        x = 90 + 3 * (index if is_stranded else min(index, 60))
        paste(image := backdrop(0, 480, 240), figure(0), Box(x, 80, 30, 84))
        images.append(with_noise(image, rng))
    seen = steps_of(images, Box(105 - side / 2, 100 - side / 3, side, 44 + side / 1.5))[-1]
    assert seen.decision.evidence.idle > 0.5
    assert (seen.decision.evidence.stranded > 0.5) == is_stranded


def test_a_leap_of_the_look_is_noticed():
    images, box = [backdrop(0, 320, 240) for _ in range(30)], Box(140, 70, 40, 100)
    for index, image in enumerate(images):
        paste(image, figure(500 * (index >= 20)), box._replace(x=box.x + 2 * index))
    steps = steps_of(images, box)
    sudden = [each.evidence[0].sudden for each in steps]
    assert max(sudden[:19]) == 0
    assert sudden[19] > 0.5


def test_a_view_is_foreign_until_the_one_with_the_target_is_back():
    camera, foreign = Camera(Parameters().light_memory), []
    for seed, target in ((0, None), (0, Box(1, 1, 9, 9)), (1, None), (1, None), (0, None)):
        camera.see(Picture.of(backdrop(seed, 320, 240)), target, 1 / 30)
        foreign.append(camera.foreign)
    assert foreign[1:] == [0, 1, 1, 0]


def test_the_gallery_keeps_the_first_view_and_the_newest_that_differ():
    views, axes = Descriptors(3, apart=0.1, kept=1), np.eye(5) / 2**0.5
    for each in (*axes[:4], *[axes[3] + 0.01] * 5):
        views.add(each)
    assert [round(views.nearest(each)) for each in axes] == [0, 1, 0, 0, 1]


@pytest.mark.parametrize("variant", ["ssi-tdt", "tdt"])
@pytest.mark.parametrize("neighbours", [2, 0])
def test_a_neighbour_is_known_when_it_touches_the_target(variant, neighbours):
    images, labels = clip("crossing")
    steps = steps_of(images, labels[0], variant, parameters=Parameters(neighbours=neighbours))
    assert any(each.decision.evidence.overlap > 0.5 for each in steps) == bool(neighbours)


@pytest.mark.parametrize(
    ("variant", "has_rounds", "has_unlabelled"),
    [("tdt", False, False), ("mi-tdt", True, False), ("ssi-tdt", True, True)],
)
def test_a_variant_switches_off_only_its_part_of_the_learner(
    variant, has_rounds, has_unlabelled, monkeypatch
):
    pulls, original = [], Training._pulls
    monkeypatch.setattr(
        Training, "_pulls", lambda *given: pulls.append(original(*given)) or pulls[-1]
    )
    images, labels = clip("crossing")
    steps_of(images, labels[0], variant)
    assert (bool(pulls), any(each is not None for each in pulls)) == (has_rounds, has_unlabelled)


def test_the_fitted_sides_trim_a_box_that_has_grown_loose():
    def last_box(mix):
        tracker = Tracker(parts=Parts(Parameters(outline_mix=mix)))
        for index in range(60):
            image, width = backdrop(0, 480, 270), np.interp(index, [15, 25], [56, 30])
            paste(image, figure(0), box := Box(100 + 3 * index - width / 2, 80, width, 110))
            estimate = tracker.update(image) if index else tracker.init(image, box)
            yield estimate.box.w

    fitted, plain = (np.mean(list(last_box(mix))[22:35]) for mix in (1, 0))
    assert fitted < plain - 1


def test_parts_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(Parts())) == Parts()


def test_the_reason_is_drawn():
    plain = Estimate(Box(9, 60, 20, 20), 0.3, State.UNCERTAIN)
    touched = Estimate(plain.box, 0.3, State.UNCERTAIN, reason=Reason.CONTACT)
    assert touched.summary == "UNCERTAIN 0.30 (contact)"
    image = np.full((120, 320, 3), 99, np.uint8)
    assert (annotate(image, touched) != annotate(image, plain)).any()
