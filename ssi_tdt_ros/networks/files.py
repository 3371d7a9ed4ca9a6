"""Each model's file, where its makers publish it, and how it gets onto this machine."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_bytes
from ssi_tdt_ros.networks.extra import library

MAX_MEGABYTES = 20
HOW_TO_GET = "run: ssi-tdt models"
_INTEL = (
    "https://storage.openvinotoolkit.org/repositories/open_model_zoo/2023.0/models_bin/1/"
    "person-reidentification-retail-0288/FP16/"
)
_MEGVII = "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/"
_NANOTRACK = (
    "https://github.com/HonglinChu/SiamTrackers/raw/248663fde6bf7c40190cf10ee396d5662919ecd3/"
    "NanoTrack/models/nanotrackv3/"
)


class ModelFile(NamedTuple):
    address: str  # of its folder
    name: str
    sha256: str

    def checked_in(self, folder: Path) -> Path:
        """The fitted weights and the profiles hold only for this very file."""
        if not (path := folder / self.name).exists():
            raise InputError(f"{path} does not exist; {HOW_TO_GET} {folder}")
        if hashlib.sha256(read_bytes(path, MAX_MEGABYTES, "a model")).hexdigest() != self.sha256:
            raise InputError(f"{path} has not its makers' checksum; {HOW_TO_GET} {folder}")
        return path


DETECTOR = ModelFile(
    _MEGVII, "yolox_nano.onnx", "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"
)
EMBEDDER = ModelFile(
    _INTEL,
    "person-reidentification-retail-0288.xml",
    "0d5021c772e603dce69d9ef2e326ecf0a43234cc8b4c5bb5e8aa566f090bdb51",
)
EMBEDDER_WEIGHTS = ModelFile(
    _INTEL,
    "person-reidentification-retail-0288.bin",
    "08e24c2f1dd976ff8e1f667b93db2950ac8db8da09e163e1ca6463b82d1dbc42",
)
BACKBONE = ModelFile(
    _NANOTRACK,
    "nanotrack_backbone.onnx",
    "50be1320abf9384fd3479ea829f95e244cf3f3838190c5ab60c750fb8c1ce828",
)
HEAD = ModelFile(
    _NANOTRACK,
    "nanotrack_head.onnx",
    "75357903be3f4817c965af16cb5a11fd32b1467f597a408405a98635ac63f61d",
)
EVERY_FILE = DETECTOR, EMBEDDER, EMBEDDER_WEIGHTS, BACKBONE, HEAD


def models_folder(given: str) -> Path:
    """The user's cache, if none is given."""
    return Path(given or library("platformdirs").user_cache_dir("ssi_tdt_ros")).expanduser()


def download(files: Iterable[ModelFile], folder: Path) -> Iterator[Path]:
    """A file that is right already is kept. One with a wrong checksum is never put in place."""
    pooch = library("pooch")
    for each in files:
        address = each.address + each.name
        try:
            yield Path(
                pooch.retrieve(
                    address, f"sha256:{each.sha256}", each.name, folder, progressbar=True
                )
            )
        except (OSError, ValueError) as error:
            raise InputError(f"could not put {address} into {folder}: {error}") from error
