"""Which kind of label file a path is."""

import re
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.coco import coco_labels
from ssi_tdt_ros.evaluation.labels.cvat import cvat_labels
from ssi_tdt_ros.evaluation.labels.tables import REMEDY, table_labels
from ssi_tdt_ros.evaluation.labels.truth import Labels
from ssi_tdt_ros.files import MEGABYTE, read_text
from ssi_tdt_ros.recordings.table import MAX_MEGABYTES, parse_table

MAX_TREE_MEGABYTES = 50  # of JSON or XML, which take up to thirty times their size to parse


def read_labels(path: Path) -> Labels:
    """As the file has them; `matched` then holds them against a recording."""
    text, suffix = read_text(path, MAX_MEGABYTES, "a label file"), path.suffix.lower()
    is_xml = suffix == ".xml" or re.match(r"\s*<", text)
    is_json = suffix in (".json", ".jsonl") or re.match(r"\s*(\{|\[\s*[-\d\[\]{])", text)
    if (is_xml or is_json) and len(text) > MAX_TREE_MEGABYTES * MEGABYTE:
        raise InputError(f"{path} is over the limit of {MAX_TREE_MEGABYTES} MB for JSON or XML")
    if is_xml or is_json:
        labels = (cvat_labels if is_xml else coco_labels)(path, text)
    elif text.startswith("PK\3\4"):
        raise InputError(f"{path} is a zip file; unpack it, or if it is a workbook save it as CSV")
    else:
        labels = table_labels(parse_table(path, text))
    shortest = labels.boxes[:, 2:].min(axis=1)
    if (shortest > 0).any() and not (shortest > 1).any():
        remedy = "" if is_xml or is_json else f", and {REMEDY}"
        raise InputError(f"{path} has no box over a pixel; expected pixels{remedy}")
    return labels
