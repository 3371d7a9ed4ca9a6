"""Whole files, read only if they are within a limit."""

from pathlib import Path

from ssi_tdt_ros.errors import InputError

MEGABYTE = 1_000_000


def read_bytes(path: Path, megabytes: int, noun: str) -> bytes:
    """`noun` is what it should hold, such as "a table"."""
    if not path.is_file():  # a pipe or a device has no size to check
        raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    if path.stat().st_size > megabytes * MEGABYTE:
        raise InputError(f"{path} is over the limit of {megabytes} MB for {noun}")
    return path.read_bytes()


def read_text(path: Path, megabytes: int, noun: str) -> str:
    """UTF-8. Other bytes are carried as they are, so that they can be written back."""
    return read_bytes(path, megabytes, noun).decode("utf-8-sig", "surrogateescape")
