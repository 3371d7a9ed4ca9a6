"""The one filter: constant velocity, for the target, its depth and every other track."""

from dataclasses import dataclass

from ssi_tdt_ros.tracking.rates import share

SHORTEST_STEP = 1 / 240  # cameras that deliver in bursts stamp two frames microseconds apart
LARGEST_GAIN = 0.7  # one sighting never decides the velocity


@dataclass
class Point:
    """Places are x + iy, and the velocity is against the scene."""

    place: complex
    memory: float  # of the velocity, in seconds
    velocity: complex = 0j
    unseen: float = 0.0  # seconds
    sightings: int = 0

    def predict(self, shift: complex, seconds: float) -> None:
        self.place += shift + seconds * self.velocity
        self.unseen += seconds

    def update(self, seen: complex, late: float = 0.0) -> None:
        """It was there this many seconds ago."""
        self.sightings += 1
        lasted = max(self.unseen - late, SHORTEST_STEP)
        gain = min(max(share(lasted, self.memory), 1 / self.sightings), LARGEST_GAIN)
        self.velocity += gain * (seen - self.at(late)) / lasted
        self.place, self.unseen = seen + late * self.velocity, late

    def at(self, late: float) -> complex:
        return self.place - late * self.velocity
