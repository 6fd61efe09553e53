"""Writing the site into a folder without ever replacing a file of the user's.

A record in the folder holds a digest of each file that was written there. A file is replaced only
if it is still as it was written, and nothing is deleted.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from dsep.errors import DsepError
from dsep.files import read_text, write_text

RECORD = ".dsep-gallery"


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse unless `folder` is new, empty, or a gallery in which these files are unchanged."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = [path for path in folder.iterdir() if not path.name.startswith(".")]
        if present and not (folder / RECORD).is_file():
            raise DsepError(
                f"{folder} holds other files, such as {min(present).name}. "
                "Name a new or empty folder for the gallery."
            )
        written = _recorded(folder)
        for path in (folder / name for name in names):
            is_ours = path.is_file() and _digest(path.read_bytes()) in written
            if path.is_symlink() or (path.exists() and not is_ours):
                raise DsepError(
                    f"{path} is not as the gallery wrote it, and would be lost. "
                    "Move it, or name another folder."
                )
    except FileExistsError:
        raise DsepError(f"{folder} is a file. Name a new or empty folder.") from None
    except OSError as error:
        raise DsepError(f"Cannot write to {folder}: {error.strerror}. Check the path.") from None


def publish(folder: Path, files: Mapping[str, str]) -> None:
    """Write each named text into `folder`."""
    check_free(folder, files)
    # The record goes first and forgets nothing, so that an interrupted build can be run again.
    digests = _recorded(folder) | {_digest(text.encode()) for text in files.values()}
    write_text(folder / RECORD, "\n".join(sorted(digests)) + "\n")
    for name, text in files.items():
        write_text(folder / name, text)


def _recorded(folder: Path) -> set[str]:
    return set(read_text(folder / RECORD).split()) if (folder / RECORD).exists() else set()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
