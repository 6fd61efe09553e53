"""The study file on disk: read as it is, and written whole, unless it has changed elsewhere."""

import hashlib
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

from dsep.app.opening import study_beside
from dsep.errors import DsepError
from dsep.files import read_text, replacing


@dataclass(frozen=True)
class Stored:
    """The file's text, and a `version` that differs whenever the text does."""

    name: str
    path: str
    text: str
    version: str


class Store:
    """One study file. Until it exists, it is taken to hold the text `start`."""

    def __init__(self, path: Path, start: str = "") -> None:
        self.path, self._start = path.resolve(), start
        self._lock = threading.Lock()

    def read(self) -> Stored:
        """What the file holds now."""
        return self._stored(read_text(self.path) if self.path.exists() else self._start)

    def write(self, text: str, version: str) -> Stored:
        """Write `text` if the file is still at `version`. Either way, return what it then holds."""
        with self._lock:
            stored = self.read()
            if stored.version != version or stored.text == text:
                return stored
            before = self.path.read_bytes() if self.path.exists() else None
            if before is not None and not self.path.stat().st_mode & 0o200:
                raise DsepError(f"{self.path.name} is read-only. Download the study to keep it.")
            with replacing(self.path) as scratch:
                newline = "\r\n" if before and b"\r\n" in before else "\n"
                scratch.write_text(text, encoding="utf-8", newline=newline)
                if before is not None:
                    shutil.copymode(self.path, scratch)
            return self._stored(text)

    def _stored(self, text: str) -> Stored:
        version = hashlib.sha256(text.encode()).hexdigest()
        return Stored(self.path.name, str(self.path), text, version)


def store_for(path: Path) -> Store:
    """The study file at `path`. A graph file starts a new study beside it, and is never changed."""
    if path.is_dir():
        path = path / "study.toml"
    if not path.parent.is_dir():
        raise DsepError(f"There is no folder {path.parent}. Make it first, or check the path.")
    if path.suffix.lower() == ".toml":
        store = Store(path)
    elif (study := path.with_suffix(".toml")).exists():
        raise DsepError(f"{study} already exists. Open that, or move it out of the way.")
    elif path.exists():
        store = Store(study, study_beside(path))
    else:
        raise DsepError(f"There is no file {path}. To start a new study, name it {study}.")
    store.read()
    return store
