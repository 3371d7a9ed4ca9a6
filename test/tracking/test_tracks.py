import pytest

from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.point import Point
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.tracks import MOST_KEPT, Observation, Tracks


def at(x, **more):
    return Observation(Pose(x, 100, 20, 50), **more)


@pytest.mark.parametrize("late", [0, 0.1, 0.5])
def test_the_filter_finds_the_velocity_and_the_present_place_from_late_sightings(late):
    point = Point(0j, 0.24, unseen=late)
    for step in range(1, 30):
        point.predict(0j, 0.1)
        point.update(5 * step, late)
    assert (point.velocity, point.place) == pytest.approx((50, 145 + 50 * late), abs=0.5)


def test_two_who_cross_keep_their_tracks():
    tracks = Tracks(Parameters())
    first = tracks.report([at(0), at(101)])
    for step in range(1, 20):
        tracks.predict(0j, 0.1)
        last = tracks.report([at(101 - 5 * step), at(5 * step)])
    assert [id(each) for each in last] == [id(each) for each in first[::-1]]
    assert len(tracks.all) == 2


def test_depth_keeps_apart_two_at_one_place():
    tracks = Tracks(Parameters())
    near, far = tracks.report([at(50, metres=z, thickness=0.2) for z in (2, 3)])
    tracks.predict(0j, 0.1)
    assert tracks.report([at(50, metres=3.05, thickness=0.2)])[0] is far
    assert near.point.unseen > 0


def test_a_body_that_depth_splits_in_two_stays_one_track():
    tracks = Tracks(Parameters())
    (body,) = tracks.report([at(50, metres=2, thickness=0.2)])
    tracks.predict(0j, 0.05)
    legs = [Observation(Pose(x, 100, 8, 50), 2, 0.2) for x in (44, 57)]
    assert [each is body for each in tracks.report(legs)] == [True, True]


def test_a_peak_and_a_detection_of_one_thing_are_one_track():
    tracks = Tracks(Parameters())
    (peak,) = tracks.observe([at(50)])
    tracks.predict(7 + 0j, 0.1)
    assert tracks.report([at(59)])[0] is peak


def test_only_what_has_not_parted_is_searched_and_each_once_a_sighting():
    tracks = Tracks(Parameters())
    other, _ = tracks.report([at(50), at(300)])
    tracks.label(other, is_target=False, seconds=0.2)
    tracks.predict(0j, 0.03)
    assert [each.pose.x for each in tracks.proposals(at(0).pose, 3)] == [300]
    tracks.predict(0j, 0.03)
    assert not list(tracks.proposals(at(0).pose, 3))


def test_the_table_is_bounded_and_the_unseen_go():
    tracks = Tracks(Parameters())
    tracks.report([at(40 * index) for index in range(100)])
    assert len(tracks.all) == MOST_KEPT
    assert len(tracks.predict(0j, 2.0)) == MOST_KEPT
    assert not tracks.all
