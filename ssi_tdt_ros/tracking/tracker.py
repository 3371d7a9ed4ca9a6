"""The tracker: one box in, then an estimate for every frame."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.detections import checked_rows
from ssi_tdt_ros.camera.egomotion import checked_move
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.estimate import Box, Estimate, Reason, State, clipped_box
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.history import TOLERANCE, History, Past
from ssi_tdt_ros.tracking.nanotrack import load_network
from ssi_tdt_ros.tracking.paper import PaperPipeline, parameters_of
from ssi_tdt_ros.tracking.parts import Parts, StageEnded
from ssi_tdt_ros.tracking.people.lookout import Lookout
from ssi_tdt_ros.tracking.people.profiles import Profiles
from ssi_tdt_ros.tracking.people.seeker import Seeker
from ssi_tdt_ros.tracking.pipeline import Pipeline
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

STEP_DIGITS = 4  # so that the last bits of a float do not change the boxes
HISTORY_BYTES = 32_000_000
KEPT_BYTES, KEPT_TARGET = 800_000, 20  # a kept frame's most, and pixels that its target should span
CATCH_UP_FRAMES = 8  # at each call: about a frame period's work
EARLY_MESSAGES = 64  # of detections that wait for their frames

AnyPipeline = Pipeline | PaperPipeline | Seeker
NO_PERSON = "no person is seen in the box, so it is tracked as by the default preset"


class Tracker:
    """`on_stage` is called with None as an update begins, and with each stage's name as it ends.

    It keeps small copies of its frames for late corrections, unless the caller keeps a `history`.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        on_stage: StageEnded | None = None,
        *,
        parts: Parts | None = None,
        history: History | None = None,
    ) -> None:
        if not isinstance(settings, Settings | None):
            raise InputError(f"settings are a Settings; got {type(settings).__name__}")
        self._settings = settings or Settings()
        parts = parts or Parts(parameters_of(self._settings))
        self._parts = replace(parts, on_stage=on_stage) if on_stage else parts
        if self._settings.box_model:
            load_network(self._settings.box_model)  # fails now, not at the first box
        if self._settings.preset == "person":
            self._parts.networks(self._settings.models)
        self._history, self._keeps_frames = history or History(HISTORY_BYTES), history is None
        self._pipeline: AnyPipeline | None = None
        self._picture: Picture | None = None  # that the pipeline has reached
        # Follows a corrected box whose look is unknown, in case that is not an occluder's.
        self._hypothesis: Pipeline | None = None
        self._backlog: deque[Past] = deque()
        self._offers: deque[tuple[float, Array]] = deque(maxlen=EARLY_MESSAGES)
        self._stamp, self._is_stamped = 0.0, False  # of the frame that the pipeline has reached

    @property
    def estimate(self) -> Estimate:
        estimate = self._started().estimate
        if not self._backlog:
            return estimate
        return Estimate(estimate.box, 0.0, State.UNCERTAIN, reason=Reason.CATCHING_UP)

    @property
    def target_size(self) -> float:
        """The geometric mean of the box's sides."""
        return self._started().target_size

    @property
    def knows_person(self) -> bool:
        """Whether the person preset has seen one in the box. If not, it tracks as by default."""
        return self._started().person is not None

    @property
    def is_behind(self) -> bool:
        return bool(self._backlog)

    def init(
        self,
        image: Array | Picture,
        box: Iterable[float],
        stamp: float | None = None,
        depth: Array | None = None,
    ) -> Estimate:
        """Start on this box. If it is refused, the present track goes on."""
        picture, stamp = _picture(image, depth), _checked_stamp(stamp)
        start = clipped_box(box, *picture.size)
        picture = picture.for_target(math.sqrt(start.w * start.h))
        kind = PaperPipeline if self._settings.preset == "paper" else Pipeline
        pipeline = kind(picture, start, self._settings, self._parts)
        self._begin(pipeline, picture, stamp)
        if self._keeps_frames:
            self._keep(picture, self._stamp, pipeline.target_size)
        if self._settings.preset == "person" and not self.knows_person:
            self._parts.on_note(NO_PERSON)
        return replace(pipeline.estimate, box=start, confidence=1.0)

    def remember(self, name: str) -> Path:
        """Keep the person under this name, in place of any who had it. Returns the file."""
        profiles = Profiles.of(self._settings)
        if (person := self._started().person) is None:
            raise InputError("no person has been seen in the box, so there is nobody to remember")
        return profiles.save(name, person)

    def recall(self, name: str) -> Estimate:
        """In place of `init`: search for this person. It is LOST, with an empty box, until then."""
        person, parts = Profiles.of(self._settings).load(name), self._parts
        networks, weights = parts.networks(self._settings.models), parts.person_weights
        lookout = Lookout(person, networks, weights["recognition"], parts.parameters)
        self._begin(Seeker(lookout, parts.parameters), None, None)
        return self.estimate

    def confirm(self) -> Estimate:
        """Say yes to the return that is offered: the estimate's reason is then OFFERED."""
        offered = self.estimate
        if offered.reason is not Reason.OFFERED:
            raise InputError(f"no return is on offer; the track reads {offered.summary}")
        self._correct(offered.box, was_on_another=False, is_offered=True)
        return self.estimate

    def update(
        self,
        image: Array | Picture,
        stamp: float | None = None,
        depth: Array | None = None,
        move: Iterable[float] | None = None,
    ) -> Estimate:
        """`depth` is metres, registered to the image, with 0 or NaN where there is no reading.

        `move` is the camera's since the last frame, by odometry: the pixels by which its turn has
        shifted the scene to the right and down, and its speed in m/s.
        """
        pipeline, picture, stamp = self._started(), _picture(image, depth), _checked_stamp(stamp)
        picture = picture if move is None else replace(picture, move=checked_move(move))
        picture = picture.for_target(pipeline.target_size)
        newest = self._backlog[-1].stamp if self._backlog else self._stamp
        now = newest + 1 / DEFAULT_FPS if stamp is None else stamp
        if stamp is not None and not self._is_stamped:
            self._stamp = stamp - 1 / DEFAULT_FPS
        self._is_stamped = stamp is not None
        if self._keeps_frames:
            self._keep(picture, now, pipeline.target_size)
        if self._backlog:
            self.catch_up()
        if self._backlog:
            self._backlog.append(self._history.frames[-1])
        else:
            self._advance(picture, now)
        return self.estimate

    def offer(self, rows: Any, stamp: float | None = None) -> None:
        """A detector's rows of x, y, w, h, score in the frame with this stamp, or the newest."""
        self._started()
        rows, stamp = checked_rows(rows), _checked_stamp(stamp)
        newest = self._backlog[-1].stamp if self._backlog else self._stamp
        self._offers.append((newest if stamp is None else stamp, rows))
        self._pass_offers()

    def correct(
        self, box: Iterable[float], stamp: float | None = None, image: Array | None = None
    ) -> Estimate:
        """Put the box right on the newest frame, or on the one with this stamp.

        `image` is that frame itself, which serves better than the small copy that was kept.
        """
        pipeline, stamp = self._started(), _checked_stamp(stamp)
        is_newest = stamp is None or abs(stamp - self._stamp) < TOLERANCE
        if self._picture is None:
            raise InputError("no frame has arrived yet, so there is none to put the box on")
        if is_newest and not self._backlog:
            given = _correction(box, self._picture)
            self._correct(given, pipeline.was_on_another(given))
            return self.estimate
        first, *later = self._history.since(self._backlog[-1].stamp if stamp is None else stamp)
        picture = first.load() if image is None else Picture.copy_of(image)
        given = _correction(box, picture)
        known = (
            None if self._backlog else pipeline.brought_forward(given, self._stamp - first.stamp)
        )
        was_on_another = pipeline.was_on_another(given, max(self._stamp - first.stamp, 0.0))
        if known is None and first.stamp != self._stamp:
            pipeline.let_go()  # nothing is learnt from the leap in time
            self._stamp = first.stamp
            self._advance(picture, first.stamp)
        self._correct(known or given, was_on_another)
        self._backlog = deque(later if known is None else ())
        return self.catch_up()

    def catch_up(self, frames: Iterable[Past] = ()) -> Estimate:
        """Work through a few of the frames that came after a late box, and these after them."""
        self._backlog += frames
        for _ in range(min(len(self._backlog), CATCH_UP_FRAMES)):
            past = self._backlog.popleft()
            with suppress(InputError):  # it was kept without being decoded
                self._advance(past.load().for_target(self.target_size), past.stamp)
        return self.estimate

    def search(self) -> Estimate:
        """Take the target's place as unknown, as when `init` was given an old picture."""
        self._started().let_go()
        self._hypothesis = None
        return self.estimate

    def meet(self, others: Sequence[Pose]) -> None:
        """Where the other targets of a group are."""
        if not self._backlog:
            self._started().meet(others)

    def give_way(self) -> None:
        """Another target has the better claim on this place."""
        self._started().give_way()

    def _begin(self, pipeline: AnyPipeline, picture: Picture | None, stamp: float | None) -> None:
        self._pipeline, self._picture, self._hypothesis = pipeline, picture, None
        self._stamp, self._is_stamped = stamp or 0.0, stamp is not None
        self._backlog.clear()
        self._offers.clear()
        if self._keeps_frames:
            self._history.clear()

    def _advance(self, picture: Picture, stamp: float) -> None:
        pipeline, step = self._started(), _rounded(stamp - self._stamp)
        if step < 0:
            self._offers.clear()
        step = step if step > 0 else _rounded(1 / DEFAULT_FPS)
        self._picture, self._stamp = picture, stamp
        with self._letting_go_on_failure():
            pipeline.update(picture, step)
            if self._hypothesis is not None and isinstance(pipeline, Pipeline):
                self._hypothesis.update(picture, step)
                self._weigh_hypothesis(pipeline, self._hypothesis)
        if isinstance(pipeline, Seeker) and pipeline.found and self._settings.resume == "auto":
            self.confirm()
        self._pass_offers()

    def _correct(self, box: Box, was_on_another: bool, is_offered: bool = False) -> None:
        pipeline, picture, self._hypothesis = self._started(), self._picture, None
        assert picture is not None
        with self._letting_go_on_failure():
            if isinstance(pipeline, Seeker):
                start = clipped_box(box, *picture.size)
                self._pipeline = Pipeline(
                    picture, start, self._settings, self._parts, pipeline.person
                )
            elif is_offered and isinstance(pipeline, Pipeline):
                pipeline.accept()
            elif not pipeline.correct(box, was_on_another):
                unwatched = replace(self._parts, on_stage=Parts.on_stage, on_decision=None)
                self._hypothesis = Pipeline(picture, box, self._settings, unwatched)

    @contextmanager
    def _letting_go_on_failure(self) -> Iterator[None]:
        """A step that was left half done vouches for no place."""
        try:
            yield
        except Exception:
            self.search()
            raise

    def _weigh_hypothesis(self, pipeline: Pipeline, hypothesis: Pipeline) -> None:
        """If the old look has not come back in time, and the corrected one moves, it was the
        target's. A pillar does not move, however long it hides the target."""
        ours, theirs = pipeline.estimate, hypothesis.estimate
        if ours.reason is Reason.IN_VIEW or theirs.state == State.LOST:
            self._hypothesis = None
        elif (
            pipeline.absence > self._parts.parameters.correction_patience
            and theirs.reason is Reason.IN_VIEW
            and hypothesis.moves
            and not ours.is_tracking
        ):
            self._hypothesis = None
            pipeline.correct(theirs.box, is_another=True)

    def _pass_offers(self) -> None:
        for _ in range(len(self._offers)):
            stamp, rows = self._offers.popleft()
            if stamp < self._stamp + TOLERANCE:
                self._started().offer(rows, max(_rounded(self._stamp - stamp), 0.0))
            else:
                self._offers.append((stamp, rows))

    def _keep(self, picture: Picture, stamp: float, target_size: float) -> None:
        needed = math.ceil(
            math.sqrt(3 * math.prod(picture.size) * (1 + picture.pixels.is_deep) / KEPT_BYTES)
        )
        harmless = min(int(target_size / KEPT_TARGET), picture.size[0] // 240)
        self._history.add(Past.of(stamp, picture.reduced(max(needed, harmless))))

    def _started(self) -> AnyPipeline:
        if self._pipeline is None:
            raise InputError("there is no track yet; call init or recall first")
        return self._pipeline


def _picture(image: Array | Picture, depth: Array | None) -> Picture:
    """The newest frame is kept for a correction, and by then the caller may have drawn on it."""
    return image if isinstance(image, Picture) else Picture.copy_of(image, depth)


def _correction(box: Iterable[float], picture: Picture) -> Box:
    """A target that is partly out of view keeps its size."""
    values = tuple(box) if isinstance(box, Iterable) else box
    clipped, whole = clipped_box(values, *picture.size), Box(*map(float, values))
    return whole if picture.share_inside(whole) > 0.1 else clipped


def _rounded(seconds: float) -> float:
    return round(round(float(seconds), 9), STEP_DIGITS)


def _checked_stamp(stamp: float | None) -> float | None:
    if stamp is None:
        return None
    try:
        is_finite = math.isfinite(stamp)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"a stamp is a number of seconds; got {type(stamp).__name__}") from None
    if not is_finite:
        raise InputError(f"the stamp {stamp} is not finite")
    return float(stamp)
