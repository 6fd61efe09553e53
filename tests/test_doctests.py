"""Every docstring's examples, under the names that the modules are installed with.

pytest's own search would find those of design/ and the like only through the symlinks in dsep/.
"""

import doctest
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = SETTINGS["tool"]["setuptools"]["package-dir"]


def modules_with_examples():
    for package, folder in FOLDERS.items():
        for path in sorted((ROOT / folder).rglob("*.py")):  # which follows no symlink
            if ">>> " in path.read_text(encoding="utf-8"):
                parts = path.relative_to(ROOT / folder).with_suffix("").parts
                yield ".".join([package, *parts]).removesuffix(".__init__")


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_in_docstrings_hold(name, tmp_path, monkeypatch):
    if name == "dsep.design.studies.export":
        pytest.importorskip("pgmpy")
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.testmod(import_module(name), optionflags=flags, verbose=False)
    assert tried
    assert not failed


def test_a_checkout_without_symlinks_runs(tmp_path):
    """Git leaves a small file, with the target's name in it, in the place of each link."""
    for package, folder in FOLDERS.items():
        links = shutil.ignore_patterns(*(set(FOLDERS.values()) if package == "dsep" else ()))
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=links)
    for folder in set(FOLDERS.values()) - {"dsep"}:
        (tmp_path / "dsep" / folder).write_text(f"../{folder}")
    code = "from dsep import cli; print(cli.__file__); cli.main(['rank', '--example', 'democracy'])"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.startswith(str(tmp_path.resolve() / "cli"))
    assert "clue" in printed
