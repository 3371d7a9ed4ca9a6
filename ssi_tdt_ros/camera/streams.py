"""Messages that hold a piece of a video stream, and so are no image by themselves."""

import re
from typing import Any

_START_CODES = b"\0\0\1", b"\0\0\0\1"
# FFmpeg's decoders, and how publishers name the codec or their encoder of it.
_CODECS = {"hevc": r"hevc|[hx]\.?265", "h264": r"avc|[hx]\.?264", "vp9": "vp9", "libdav1d": "av1"}


def has_start_code(payload: bytes) -> bool:
    """As H.264 and H.265 do."""
    return payload.startswith(_START_CODES)


def named_codec(message: Any) -> str | None:
    text = (getattr(message, "format", None) or getattr(message, "encoding", "")).lower()
    return next((codec for codec, names in _CODECS.items() if re.search(names, text)), None)


def holds_picture(payload: bytes, codec: str) -> bool:
    """Some publishers send the parameter sets in a message of their own."""
    if codec not in ("h264", "hevc") or not has_start_code(payload):
        return bool(payload)
    heads = (each[0][-1] for each in re.finditer(rb"\x00\x00\x01.", payload, re.DOTALL))
    return any(1 <= head & 31 <= 5 if codec == "h264" else head >> 1 < 32 for head in heads)
