"""Output files that appear whole or not at all, and never in place of an input."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES
from ssi_tdt_ros.recordings.opening import BAG_SUFFIXES
from ssi_tdt_ros.recordings.video import VIDEO_SUFFIXES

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
def finished(path: Path) -> Iterator[Path]:
    """A place to write a file or folder, which is moved to `path` if the block succeeds."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".ssi-tdt-", dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        yield draft
        draft.replace(target)


def write_text(path: Path, text: str) -> None:
    with finished(path) as draft:
        draft.write_text(text, encoding="utf-8")
