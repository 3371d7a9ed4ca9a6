"""Output files that appear whole or not at all, and never in place of an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES
from ssi_tdt_ros.recordings.opening import BAG_SUFFIXES, VIDEO_SUFFIXES, images_in
from ssi_tdt_ros.recordings.stated_rate import RATE_FILES

_FRAMES = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, *BAG_SUFFIXES)
# The endings of all that is looked for in an input's folder, or in a model's.
_PARTS = (*_FRAMES, *RATE_FILES, ".yaml", "-wal", ".txt", ".label", ".m", ".onnx", ".xml", ".bin")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, what could not or must not be written."""
    sources = {path for path in inputs if path is not None and path.exists()}
    seen = set()
    for path in filter(None, outputs):
        target = path.resolve()
        if target in seen:
            raise InputError(f"{path} is named for two outputs")
        seen.add(target)
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
        if not target.exists():
            continue
        if any(_is_part(target, source) for source in sources):
            raise InputError(f"{path} is an input, and would be overwritten; name another output")
        if not target.is_file():
            raise InputError(f"{path} already exists and is not a plain file; name a new output")


def _is_part(target: Path, source: Path) -> bool:
    if not source.is_dir():
        return target.samefile(source) or target == Path(f"{source.resolve()}-wal")
    if not target.name.lower().endswith(_PARTS):
        return target.samefile(source)
    if source.resolve() in target.parents:
        return True
    # A folder may hold links to files elsewhere.
    files = chain(source.iterdir(), images_in(source) if target.suffix.lower() in _FRAMES else ())
    return any(file.resolve() == target for file in files)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write a file or folder quickly, which is moved to `path` if that succeeds."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".ssi-tdt-", dir=target.parent) as scratch:
            draft = Path(scratch) / target.name
            yield draft
            for part in filter(Path.is_file, Path(scratch).rglob("*")):
                with part.open("rb") as file:  # some file systems tell only now that they are full
                    os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def finished(path: Path, is_text: bool = False) -> Iterator[IO[Any]]:
    """A file that has no name until the block succeeds, so that not even a kill leaves a draft."""
    with tempfile.TemporaryFile(dir=path.resolve().parent) as file:
        mode, encoding = ("w", "utf-8") if is_text else ("w+b", None)
        with open(file.fileno(), mode, encoding=encoding, closefd=False) as view:
            yield view
        file.seek(0)
        with replacing(path) as draft, draft.open("wb") as copy:
            shutil.copyfileobj(file, copy)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")
