"""Check the package as users get it: from a wheel and from a git URL, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("design", "plotting", "cli", "gallery", "app")
SHIPPED = {".py", ".typed", ".toml", ".csv", ".jinja", ".css", ".js", ".mjs", ".html", ".svg"}


def run(*arguments: object, **options: object) -> str:
    """The output of a command that must succeed."""
    return subprocess.check_output(list(map(str, arguments)), text=True, **options)


def tree() -> set[str]:
    """The committed files that an installation must hold."""
    names = run("git", "ls-files", "dsep", *FOLDERS, cwd=ROOT).splitlines()
    shipped = (name for name in names if Path(name).suffix in SHIPPED)
    return {name if name.startswith("dsep/") else f"dsep/{name}" for name in shipped}


def check(source: object, target: Path, desk: Path) -> None:
    """Install `source` into `target`, and run the main job from `desk`."""
    run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, source)
    files = {path.relative_to(target).as_posix() for path in target.rglob("*")}
    installed = {name for name in files if Path(name).suffix in SHIPPED}
    assert installed == tree(), f"{source} and the tree differ in {sorted(installed ^ tree())}"
    there = {"cwd": desk, "env": {**os.environ, "PYTHONPATH": f"{desk}{os.pathsep}{target}"}}
    found = run(sys.executable, "-c", "import dsep.design as d; print(d.__file__)", **there)
    assert found.startswith(str(target)), found
    ranking = run(target / "bin" / "dsep", "rank", "--example", "democracy", **there)
    assert ranking.startswith("Look for International pressure"), ranking


def main(scratch: Path) -> None:
    """Build and check both, in a folder that holds a user's own design.py and plotting.py."""
    desk, clone = scratch / "desk", scratch / "clone"
    desk.mkdir()
    for name in FOLDERS:
        (desk / f"{name}.py").write_text("raise SystemExit('imported a file of the user')")
    run("git", "clone", "-q", ROOT, clone)
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, clone)
    check(next(scratch.glob("dsep-*.whl")), scratch / "from-wheel", desk)
    check(f"git+{ROOT.as_uri()}", scratch / "from-git", desk)
    print("The wheel and the git URL both install the whole tree, and run.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
