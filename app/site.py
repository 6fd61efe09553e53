"""The workbench as a static site, which runs this same package in the browser under Pyodide."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from dsep.app.page_files import page_files
from dsep.errors import DsepError, FileInTheWay
from dsep.files import FilePath, replacing
from dsep.progress import Progress, quietly

PYODIDE = "314.0.8"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
"""The Python in that Pyodide, and the tag of the wheels that it can load."""

RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
LIBRARIES = ("charset-normalizer", "lark", "networkx", "numpy", "pydantic", "tomli-w", "tomlkit")
PACKAGES = ("dsep", "dsep.design", "dsep.app", "dsep.plotting")
UNUSED = {"tests", "__pycache__", "cli", "gallery", "f2py", "include"}
"""Folders that the browser has no use for."""

MANIFEST = "site.json"


def build_site(folder: FilePath, *, overwrite: bool = False, progress: Progress = quietly) -> Path:
    """Write the site into `folder`, and return its front page. This needs npm, pip and a network.

    Only the files of an earlier site are replaced, unless told to `overwrite`.
    """
    target = Path(folder)
    if target.is_file():
        raise DsepError(f"{folder} is a file. Name a folder for the site.")
    if not overwrite and any(target.glob("*")) and not _earlier_files(target):
        raise FileInTheWay(f"{folder} is not empty.")
    with TemporaryDirectory(prefix="dsep-") as scratch:
        progress(0, 3)
        files = dict(_runtime(Path(scratch)))
        progress(1, 3)
        wheels = _wheels(Path(scratch))
        progress(2, 3)
        files["python/packages.zip"] = _packed(wheels)
    files |= {name: file.read_bytes() for name, file in page_files().items()}
    files["index.html"] = files["index.html"].replace(b'data-home="server"', b'data-home="browser"')
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    # A browser renews its copy of the site when the text of this script changes.
    files["offline.js"] = files.pop("workers/offline.js").replace(b"$VERSION", version.encode())
    files[MANIFEST] = json.dumps({"dsep": version, "files": sorted(files)}, indent=1).encode()
    _write(target, files, overwrite=overwrite)
    return target / "index.html"


def _runtime(scratch: Path) -> Iterator[tuple[str, bytes]]:
    if (npm := shutil.which("npm")) is None:
        raise DsepError("Building the site needs npm, to fetch Pyodide. Install Node.js first.")
    _run("npm", [npm, "pack", "--loglevel=error", f"pyodide@{PYODIDE}"], scratch)
    with tarfile.open(scratch / f"pyodide-{PYODIDE}.tgz") as archive:
        for name in RUNTIME:
            if member := archive.extractfile(f"package/{name}"):
                yield f"python/{name}", member.read()


def _wheels(scratch: Path) -> list[Path]:
    target = ["--platform", PLATFORM, "--python-version", PYTHON, "--only-binary", ":all:"]
    _run("pip", [sys.executable, "-m", "pip", "download", "-q", *target, *LIBRARIES], scratch)
    return sorted(scratch.glob("*.whl"))


def _run(tool: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-3:])
        raise DsepError(f"{tool} could not fetch what the site needs. Check the network.\n{said}")


def _packed(wheels: list[Path]) -> bytes:
    """The libraries and dsep itself, as one archive to unpack among Pyodide's packages."""
    files: dict[str, bytes] = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    for package in PACKAGES:
        root = Path(next(iter(import_module(package).__path__)))
        for file in filter(Path.is_file, root.rglob("*")):
            name = "/".join([*package.split("."), *file.relative_to(root).parts])
            files[name] = file.read_bytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            if UNUSED.isdisjoint(name.split("/")[:-1]) and not name.endswith((".pyi", ".a", "/")):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _earlier_files(folder: Path) -> set[str]:
    """The files of a site that was built here before."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return {*manifest["files"], MANIFEST} if manifest["dsep"] else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _write(folder: Path, files: dict[str, bytes], *, overwrite: bool) -> None:
    for name in () if overwrite else sorted(files.keys() - _earlier_files(folder)):
        if (folder / name).exists():
            raise FileInTheWay(f"{folder / name} is no part of the site, and would be lost.")
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DsepError(f"Cannot write {folder}: {error.strerror}. Check the path.") from None
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
