"""A bar on a terminal, and nothing in a log."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    bar: Iterable[Item] = tqdm(items, total=total, unit=unit, disable=None, leave=False)
    return bar
