"""The note in a figure's metadata by which dsep knows its own files.

It holds a digest of the file. A name alone would not do: it lives on in a figure that someone has
edited, and in a paper that includes the figure.
"""

import hashlib
import re
import zlib
from pathlib import Path

UNSIGNED = f"dsep {'0' * 16}"
"""What the metadata says until `signed` fills in the digest."""

_SIGNATURE = re.compile(rb"dsep [0-9a-f]{16}")
_MAX_BYTES = 200_000_000
"""No figure of ours is as large, so a larger file is not read."""


def signed(content: bytes) -> bytes:
    """A PNG, SVG or PDF with its digest in the place of `UNSIGNED`."""
    signature = f"dsep {hashlib.sha256(content).hexdigest()[:16]}"
    return _replaced(content, UNSIGNED.encode(), signature.encode())


def is_signed(file: Path) -> bool:
    """Whether `file` is, byte for byte, a figure or a report that dsep wrote."""
    try:
        content = file.read_bytes() if file.stat().st_size <= _MAX_BYTES else b""
    except OSError:
        return False
    found = _SIGNATURE.findall(content)  # a Word file holds those of its figures, and then its own
    return any(
        content == signed(_replaced(content, each, UNSIGNED.encode()))
        for each in {*found[:1], *found[-1:]}
    )


def _replaced(content: bytes, old: bytes, new: bytes) -> bytes:
    if content.startswith(b"\x89PNG"):
        old, new = _png_chunk(old), _png_chunk(new)
    return content.replace(old, new, 1)


def _png_chunk(software: bytes) -> bytes:
    """A PNG keeps each piece of metadata in a chunk that ends in its own checksum."""
    chunk = b"tEXtSoftware\0" + software
    return chunk + zlib.crc32(chunk).to_bytes(4, "big")
