"""People who are kept under a name: embeddings in a JSON file, and no picture."""

import json
import os
import re
import tempfile
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_text
from ssi_tdt_ros.networks.extra import library
from ssi_tdt_ros.networks.files import EMBEDDER_WEIGHTS
from ssi_tdt_ros.networks.people import EMBEDDING
from ssi_tdt_ros.tracking.people.person import LONGEST_MEMORY, VIEWS, Person
from ssi_tdt_ros.tracking.settings import Settings

FORMAT, VERSION = "ssi_tdt_ros profile", 1
MAX_MEGABYTES, MAX_NAME, NAMES_LISTED = 1, 48, 20
LEAST_LOOKS = 3
_NAME = re.compile(rf"\w[\w .'-]{{0,{MAX_NAME - 1}}}")


class Profiles:
    def __init__(self, folder: str) -> None:
        """In the user's data folder, if none is given."""
        default = folder or library("platformdirs").user_data_path("ssi_tdt_ros") / "profiles"
        self._folder = Path(default).expanduser()

    @classmethod
    def of(cls, settings: Settings) -> "Profiles":
        if settings.preset != "person":
            raise InputError(f"profiles need the preset person; this is {settings.preset}")
        return cls(settings.profiles)

    def save(self, name: str, person: Person) -> Path:
        """In place of any of that name, whole or not at all."""
        path = self.path_of(name)
        if person.looks < LEAST_LOOKS:
            raise InputError("the person has not been seen clearly enough yet; try again shortly")
        content = {
            "format": FORMAT,
            "version": VERSION,
            "embedder": EMBEDDER_WEIGHTS.sha256,
            "looks": round(person.looks),
            "mean": person.mean.astype(float).round(5).tolist(),
            "views": person.views.astype(float).round(5).tolist(),
        }
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=self._folder) as scratch:
                handle, draft = tempfile.mkstemp(dir=scratch)  # which only its owner can read
                with os.fdopen(handle, "w", encoding="utf-8") as file:
                    json.dump(content, file)
                    file.flush()
                    os.fsync(handle)
                Path(draft).replace(path)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror or error}") from error
        return path

    def load(self, name: str) -> Person:
        path = self.path_of(name)
        try:
            if not path.exists():
                known = sorted(each.stem for each in self._folder.glob("*.json"))[:NAMES_LISTED]
                raise InputError(
                    f"nobody is remembered as {name!r}; {self._folder} has "
                    f"{', '.join(known) or 'no profile'}"
                )
            return _person(json.loads(read_text(path, MAX_MEGABYTES, "a profile")), path)
        except InputError:
            raise
        except (OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            raise InputError(f"{path} cannot be read as a profile: {error!r}") from error

    def path_of(self, name: str) -> Path:
        """Letter case does not matter, as on some file systems it could not."""
        plain = unicodedata.normalize("NFC", str(name).strip().casefold())
        if not _NAME.fullmatch(plain):
            raise InputError(
                f"the name {plain[: 2 * MAX_NAME]!r} will not do; expected up to {MAX_NAME} "
                "letters, digits, spaces or _.'- that begin with a letter or a digit"
            )
        return self._folder / f"{plain}.json"


def _person(content: Any, path: Path) -> Person:
    if content["format"] != FORMAT:
        raise InputError(f"{path} is not a profile")
    if content["version"] != VERSION:
        raise InputError(
            f"{path} has format version {content['version']!r}; this release reads {VERSION}"
        )
    if content["embedder"] != EMBEDDER_WEIGHTS.sha256:
        raise InputError(f"{path} was made with another network; remember the person again")
    views, (mean,) = _embeddings(content["views"]), _embeddings([content["mean"]])
    return Person(views, mean, min(max(int(content["looks"]), 1), LONGEST_MEMORY))


def _embeddings(rows: Any) -> Array:
    array = np.array(rows, float)
    if array.shape[1:] != (EMBEDDING,) or len(array) > VIEWS or not (np.abs(array) <= 1).all():
        raise ValueError(f"expected up to {VIEWS} embeddings of {EMBEDDING} numbers from -1 to 1")
    lengths = np.linalg.norm(array, axis=1)
    if not ((lengths > 0.01) & (lengths < 1.01)).all():
        raise ValueError("expected embeddings of unit length, or their mean")
    return array.astype(np.float32)
