"""Settings that a user gave and that a node would pass over in silence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from difflib import get_close_matches
from typing import Any, NamedTuple

_OF_EVERY_NODE = {"use_sim_time", "autostart", "start_type_description_service"}


class Unused(NamedTuple):
    text: str
    is_meant_for_us: (
        bool  # as far as can be told; then the node lacks a setting that it should have
    )


def unknown_names(
    names: Iterable[str],
    own: Set[str],
    siblings: Set[str],
    why: str = "but by another of the nodes",
) -> Iterator[Unused]:
    """Of the parameters that reached the node. `siblings` are our other nodes' own."""
    names = sorted(
        n for n in set(names) - own - _OF_EVERY_NODE if not n.startswith("qos_overrides")
    )
    if theirs := [name for name in names if name in siblings]:
        yield Unused(f"{', '.join(theirs)}: not used here, {why}", False)
    for name in (name for name in names if name not in siblings):
        (meant,) = get_close_matches(name.lower(), own | siblings, 1, 0.7) or [""]
        hint = f"; did you mean {meant!r}?" if meant else ""
        yield Unused(f"there is no parameter {name!r}{hint}", not meant or meant in own)


def misaddressed(
    file: str, content: Any, node: str, own: Set[str], siblings: Set[str]
) -> Iterator[Unused]:
    """Sections of a parameter file that hold this kind of node's settings under another name."""
    ours, own = {}, own - _OF_EVERY_NODE
    for key, section in sections(content):
        names = set(map(str, section)) - _OF_EVERY_NODE
        # Other packages' nodes have a `distance` or a `base_frame` too.
        near = {name for name in names if get_close_matches(name, own, 1, 0.9)}
        if near and 2 * len(near | (names & siblings)) > len(names):
            ours[key] = sorted(near)
    others = [key for key in ours if not _addresses(key, node)]
    for key in others:
        text = f"{file} gives {', '.join(ours[key])} to {key}, but this node is {node}"
        yield Unused(f"{text}; key the file with /**", len(others) == len(ours))


def sections(content: Any, key: str = "") -> Iterator[tuple[str, Mapping[Any, Any]]]:
    for name, value in content.items() if isinstance(content, dict) else ():
        if name == "ros__parameters" and isinstance(value, dict):
            yield key, value
        else:
            yield from sections(value, f"{key}/{str(name).strip('/')}")


def _addresses(key: str, node: str) -> bool:
    parts = {"**": r"(/\w+)*", "*": r"/\w+"}
    pattern = "".join(parts.get(part, f"/{re.escape(part)}") for part in key.split("/") if part)
    return re.fullmatch(pattern, node) is not None
