"""The workbench as a static site, which runs this same package in the browser under Pyodide."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from dsep.app.page_files import page_files
from dsep.errors import DsepError, FileInTheWay
from dsep.files import FilePath, check_replaceable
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
LIBRARIES = (
    "charset-normalizer",
    "lark",
    "networkx",
    "numpy",
    "pydantic",
    "tomli",
    "tomli-w",
    "tomlkit",
)
PLAIN_LIBRARIES = ("jinja2", "markupsafe")
"""MarkupSafe has no wheel for Pyodide, but any other works without its compiled part."""

PACKAGES = ("dsep", "dsep.design", "dsep.app")
UNUSED = {"tests", "__pycache__", "cli", "gallery", "plotting", "f2py", "include"}
"""Folders that the browser has no use for."""

MANIFEST = "site.json"

Files = dict[str, bytes]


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
        files = {f"python/{name}": data for name, data in _python(Path(scratch), progress).items()}
    files |= {name: file.read_bytes() for name, file in page_files().items()}
    files["index.html"] = files["index.html"].replace(b'data-home="server"', b'data-home="browser"')
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    # A browser renews its copy of the site when the text of this script changes.
    files["offline.js"] = files.pop("workers/offline.js").replace(b"$VERSION", version.encode())
    files[MANIFEST] = json.dumps({"dsep": version, "files": sorted(files)}, indent=1).encode()
    for name in () if overwrite else sorted(files.keys() - _earlier_files(target)):
        check_replaceable(target / name, overwrite=False)
    _write(target, files)
    return target / "index.html"


def _python(scratch: Path, progress: Progress) -> Files:
    """Pyodide, and one archive of the libraries and dsep, with the modules in use compiled."""
    progress(0, 3)
    runtime = _runtime(scratch)
    progress(1, 3)
    packages = _packages(scratch)
    progress(2, 3)
    _write(scratch / "runtime", runtime)
    _write(scratch / "packages", packages)
    script = Path(__file__).with_name("precompile.mjs")
    _run([_program("node"), script, scratch / "runtime", scratch / "packages"], scratch)
    bytecode = _unzipped((scratch / "packages" / "bytecode.zip").read_bytes())

    def compiled(files: Files) -> bytes:
        sources = {name: data for name, data in files.items() if name not in bytecode}
        return _zipped(sources | {f"{name}c": bytecode[name] for name in files.keys() - sources})

    standard = _unzipped(runtime["python_stdlib.zip"])
    return runtime | {"python_stdlib.zip": compiled(standard), "packages.zip": compiled(packages)}


def _runtime(scratch: Path) -> Files:
    _run([_program("npm"), "pack", "--loglevel=error", f"pyodide@{PYODIDE}"], scratch)
    with tarfile.open(scratch / f"pyodide-{PYODIDE}.tgz") as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in RUNTIME}
        return {name: member.read() for name, member in members.items() if member}


def _packages(scratch: Path) -> Files:
    """The files of the libraries' wheels, and of the dsep that is running."""
    download = [sys.executable, "-m", "pip", "download", "-q", "--only-binary", ":all:"]
    _run([*download, "--platform", PLATFORM, "--python-version", PYTHON, *LIBRARIES], scratch)
    _run([*download, *PLAIN_LIBRARIES], scratch)
    files: Files = {}
    for wheel in scratch.glob("*.whl"):
        files |= _unzipped(wheel.read_bytes())
    for package in PACKAGES:
        root = Path(next(iter(import_module(package).__path__)))
        # A file with no ending stands for a symlink, in a checkout that has none.
        for file in filter(Path.is_file, root.rglob("*.*")):
            files["/".join([*package.split("."), *file.relative_to(root).parts])] = (
                file.read_bytes()
            )
    return {
        name: data
        for name, data in files.items()
        if UNUSED.isdisjoint(name.split("/")[:-1])
        and not name.endswith((".pyi", ".a"))
        and not name.startswith("markupsafe/_speedups")
    }


def _program(name: str) -> str:
    if (path := shutil.which(name)) is None:
        raise DsepError(f"Building the site needs {name}. Install Node.js first.")
    return path


def _run(command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        step = " ".join(Path(word).name for word in command[:3])
        said = "\n".join(line[:200] for line in done.stderr.strip().splitlines()[-4:])
        raise DsepError(f"The site was not built, because `{step}` failed. It said:\n{said}")


def _unzipped(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


def _zipped(files: Files) -> bytes:
    """An archive with no dates in it, so that the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _earlier_files(folder: Path) -> set[str]:
    """The files of a site that was built here before."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return {*manifest["files"], MANIFEST} if manifest["dsep"] else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _write(folder: Path, files: Files) -> None:
    try:
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise DsepError(f"Cannot write {folder}: {error.strerror}. Check the path.") from None
