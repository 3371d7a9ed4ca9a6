"""The frame rate that a benchmark states beside its folder of images."""

import math
import re
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_text

# MOTChallenge's, GOT-10k's and VOT's files, and the key in each.
RATE_FILES = {"seqinfo.ini": "frameRate", "meta_info.ini": "anno_fps", "sequence": "fps"}


def stated_fps(folder: Path) -> float | None:
    for name, key in RATE_FILES.items():
        text = read_text(path, 1, "a description") if (path := folder / name).is_file() else ""
        if found := re.search(rf"^[ \t]*{key}[ \t]*[=:](.*)", text, re.IGNORECASE | re.MULTILINE):
            try:
                fps = float(found[1].strip().lower().removesuffix("hz"))
            except ValueError:
                fps = math.nan
            if not 0 < fps < math.inf:
                given = found[1].strip()
                raise InputError(f"{path} gives the rate {given!r}; expected a positive number")
            return fps
    return None
