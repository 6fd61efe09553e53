"""The files of the page, which the server sends and the static site copies."""

from pathlib import Path

PAGE = Path(__file__).with_name("page")

# Stated here, because Windows may have been told that scripts are plain text.
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def page_files() -> dict[str, Path]:
    """Each file, by the address that the page knows it by."""
    files = (file for file in sorted(PAGE.rglob("*")) if file.suffix in MEDIA_TYPES)
    return {file.relative_to(PAGE).as_posix(): file for file in files}
