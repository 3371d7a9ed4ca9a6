"""Settings that a user gave and that a node would pass over in silence."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Set
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_bytes

MAX_FILE_MEGABYTES, MAX_VALUES = 1, 1_000_000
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


def read_yaml(path: Path, loader: Any = yaml.SafeLoader) -> Any:
    text = read_bytes(path, MAX_FILE_MEGABYTES, "a parameter file")
    try:
        # Aliases of aliases make a few lines stand for billions of values.
        is_large = any(islice(_nodes(yaml.compose(text, loader)), MAX_VALUES, None))
        content = None if is_large else yaml.load(text, loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    if is_large:
        raise InputError(f"{path} is over the limit of {MAX_VALUES:,} values for a parameter file")
    return content


def _nodes(root: Any) -> Iterator[Any]:
    waiting = deque([root])
    while waiting and len(waiting) <= MAX_VALUES:
        yield (node := waiting.popleft())
        if isinstance(node, yaml.CollectionNode):
            waiting += chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
    yield from waiting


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
