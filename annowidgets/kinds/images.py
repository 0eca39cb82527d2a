"""The size of the image that a task shows."""

import base64
import io
import os
import warnings
from typing import Any
from urllib.parse import unquote_to_bytes

from annowidgets.kinds.base import Source

_QUARTER_TURNS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""


def image_size(source: Source) -> tuple[float, float] | None:
    """The task's `width` and `height`, or else its image's as a browser shows it; None if neither is at hand.

    Only the header of a local file or a data: address is read. Nothing is fetched.
    """
    width, height = source.get("width"), source.get("height")
    if width and height:
        return width, height
    if (own := _own_size(source.get("image"))) is None:
        return None
    scale = width / own[0] if width else height / own[1] if height else 1
    return width or own[0] * scale, height or own[1] * scale


def _own_size(address: Any) -> tuple[int, int] | None:
    from PIL import ExifTags, Image

    try:
        if isinstance(address, str) and address.startswith("data:"):
            about, _, text = address.partition(",")
            content = unquote_to_bytes(text)
            address = io.BytesIO(base64.b64decode(content) if about.endswith(";base64") else content)
        elif not isinstance(address, str | os.PathLike) or not os.path.isfile(address):
            return None
        # Pillow warns of large images, but no pixel is decoded here.
        with warnings.catch_warnings(action="ignore"), Image.open(address) as image:
            width, height = image.size
            # Asking a PNG without EXIF would decode all of it, and a TIFF's size is turned already.
            turn = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return (height, width) if turn in _QUARTER_TURNS else (width, height)
