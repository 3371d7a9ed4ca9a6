"""Each part by itself."""

import pickle

import cv2
import numpy as np
import pytest

from helpers import clip
from ssi_tdt_ros.interface.drawing import annotate
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste
from ssi_tdt_ros.tracking import Box, Estimate, Reason, Settings, State, Tracker
from ssi_tdt_ros.tracking.appearance.gallery import Descriptors
from ssi_tdt_ros.tracking.appearance.similarity import ColourBands
from ssi_tdt_ros.tracking.appearance.training import Training
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.frame.picture import Picture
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
