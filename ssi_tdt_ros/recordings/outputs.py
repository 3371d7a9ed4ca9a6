"""Output files that appear whole or not at all, and never in place of an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES
from ssi_tdt_ros.recordings.opening import BAG_SUFFIXES, VIDEO_SUFFIXES

_RECORDING_PARTS = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, *BAG_SUFFIXES, ".yaml", ".txt", ".label")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, what could not or must not be written."""
    sources = [path.resolve() for path in inputs if path is not None and path.exists()]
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
        is_part = target.name.lower().endswith(_RECORDING_PARTS)
        if any(target.samefile(s) or (is_part and s in target.parents) for s in sources):
            raise InputError(f"{path} is an input, and would be overwritten; name another output")
        if not target.is_file():
            raise InputError(f"{path} already exists and is not a plain file; name a new output")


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
