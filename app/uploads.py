"""Files that pass between the page and Python."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dsep.errors import DsepError


@dataclass(frozen=True)
class Upload:
    """A file's name, and its bytes in base 64."""

    name: str
    content: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        """A file for the page to hand to its user."""
        return cls(name, b64encode(content).decode())

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A scratch copy, for readers that take a path. Their errors name only the file."""
        try:
            content = b64decode(self.content, validate=True)
        except ValueError:
            raise DsepError(f"{self.name} did not arrive whole. Choose it again.") from None
        with scratch_file(self.name) as file:
            file.write_bytes(content)
            yield file


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """A path with a name like `name`, in a folder of its own that is deleted afterwards."""
    with TemporaryDirectory(prefix="dsep-") as folder:
        file = Path(folder, re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "file")
        try:
            yield file
        except DsepError as error:
            raise DsepError(str(error).replace(str(file), name)) from None
