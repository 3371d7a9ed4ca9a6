"""The one error that users are meant to read, and how any other is put to them."""

import traceback
from pathlib import Path

# A bare pip would be refused, or would replace the NumPy that the system's OpenCV needs.
BESIDE_ROS = 'in a ROS workspace, activate the environment of the README\'s "Beside ROS"'


class InputError(ValueError):
    """Something that the user supplied is unusable; the message names the cause in one line."""


def cause_of(error: Exception) -> str:
    """In one line. A fault of our own comes with its place, for a bug report."""
    text = " ".join(str(error).split())
    if isinstance(error, InputError):
        return text
    places = traceback.extract_tb(error.__traceback__)[-3:]
    where = ", ".join(f"{Path(each.filename).name}:{each.lineno}" for each in places)
    return f"an internal error ({type(error).__name__}: {text}; at {where})"
