"""The tracks that the search's own window finds and follows, with no other sensor."""

import math

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.correlation import correlate, peaks, summit
from ssi_tdt_ros.tracking.appearance.gallery import residual
from ssi_tdt_ros.tracking.appearance.model import Appearance
from ssi_tdt_ros.tracking.appearance.similarity import distance
from ssi_tdt_ros.tracking.appearance.training import Described
from ssi_tdt_ros.tracking.appearance.window import Window
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import share
from ssi_tdt_ros.tracking.tracks import Observation, Track, Tracks

REACH = 4  # cells from its prediction
MOTION_SALIENCE = 1.5  # beside the normalised score
SAME_PLACE = 0.4  # box sides, for two that have found the same thing
FIRST_CROWDING = 0.2


class Neighbours:
    def __init__(self, tracks: Tracks, appearance: Appearance, parameters: Parameters) -> None:
        self._tracks, self._appearance, self._p = tracks, appearance, parameters
        self.crowding = FIRST_CROWDING  # 1 while others that could pass for the target move about
        self._seconds = 0.0  # since they were last looked for

    def advance(self, seconds: float, is_tracking: bool) -> None:
        self._seconds += seconds
        self.crowding *= math.exp(-is_tracking * seconds / self._p.crowd_memory)

    def follow(self, window: Window, is_sure: bool) -> None:
        """Each by its own template. Those that have parted are unlabelled samples."""
        seconds, self._seconds = self._seconds, 0.0
        found: list[Pose] = []
        for each in [each for each in self._tracks.all if each.template is not None]:
            seen = self._find(each, window, seconds)
            if seen is not None and is_sure:
                self._tracks.label(each, False, seconds)
            if seen is not None and each.has_parted:
                self._appearance.training.parted.append(seen)
            if not each.point.unseen:
                if any(max(map(abs, each.pose.offset_of(o))) < SAME_PLACE for o in found):
                    self._tracks.all = [other for other in self._tracks.all if other is not each]
                found.append(each.pose)

    def discover(self, window: Window, target: Pose) -> None:
        """At most one new one: a peak of score and motion that is clear of all who are known."""
        p, tracks = self._p, self._tracks
        known = [t.pose for t in tracks.all if t.template is not None and not t.is_missed]
        if len(known) >= p.neighbours:
            return
        salience = window.scores / self._appearance.usual_score
        if window.figure is not None:
            salience += MOTION_SALIENCE * window.figure.contrast
        for place in peaks(salience, p.neighbours + 2, apart=2):
            if salience[place] < p.neighbour_above:
                return
            pose, on_rim = (
                window.pose_at(*place),
                not 0 < min(place) <= max(place) < 2 * window.radius,
            )
            if not on_rim and all(tracks.are_apart(pose, other) for other in (target, *known)):
                (track,) = tracks.observe([Observation(Pose.of(pose.box))])
                track.template = _unit(window.tapered(window.cells, place))
                track.descriptor = self._appearance.describe(window, place)
                return

    def _find(self, track: Track, window: Window, seconds: float) -> Described | None:
        """Moves it to its template's peak. Returns its sample if it is clear of the target."""
        assert track.template is not None and track.descriptor is not None
        p, grid, target = self._p, window.grid, self._appearance.gallery.usual
        row, column = map(round, window.place_of(track.pose))
        if min(row, column) < -1 or max(row, column) > 2 * window.radius + 1:
            return None
        top, left = max(row - REACH, 0), max(column - REACH, 0)
        cells = window.cells[top : row + REACH + grid.rows, left : column + REACH + grid.columns]
        scores = correlate(np.ascontiguousarray(cells), window.tapered(track.template))
        peak, (down, across) = summit(scores, *divmod(int(scores.argmax()), scores.shape[1]))
        place = top + peak[0], left + peak[1]
        sample, descriptor = (
            window.tapered(window.cells, place),
            self._appearance.describe(window, place),
        )
        gap, unit = distance(descriptor, track.descriptor), _unit(sample)
        if np.vdot(unit, track.template) < p.neighbour_match or gap > p.neighbour_distance:
            return None
        pose, to_target = (
            window.pose_at(top + down, left + across),
            distance(descriptor, target.descriptor),
        )
        is_clear, misfit = (
            self._tracks.are_apart(window.pose, pose),
            residual(sample, target.sample),
        )
        is_itself = is_clear or gap < to_target or residual(sample, track.template) < misfit
        # A template would go over to a twin; depth does not.
        if is_itself and track.point.unseen and math.isnan(track.metres):
            track.point.update(pose.centre)
        if not is_clear:
            return None
        rate = share(seconds, p.course_memory)
        track.template = _unit(track.template + min(2 * rate, 1) * (unit - track.template))
        track.descriptor = track.descriptor + rate * (descriptor - track.descriptor)
        moves = window.figure is not None and window.figure.contrast[place] > p.clear_motion
        if track.has_parted and moves and to_target < p.unlike_above and misfit < p.same_kind_below:
            self.crowding += rate * (1 - self.crowding)
        return Described(sample, descriptor)


def _unit(sample: Array) -> Array:
    unit: Array = sample / np.float32(math.sqrt(np.vdot(sample, sample)) + 1e-6)
    return unit
