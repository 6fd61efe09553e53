"""Time every feature beside its fastest peer, and print a Markdown table."""

import argparse
import compileall
import os
import pkgutil
import secrets
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import suites
from benchmarks.timing import Job, Timing, measure

HEADERS = ["job", "size", "Python", "MB", "command", "MB", "fastest peer", "ratio", "target"]


def main() -> None:
    """Run the suites that the command line names."""
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(known)}; default: all")
    parser.add_argument("--only", default="", help="run the jobs whose name or size holds this")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads
    # As installing does. Otherwise every command might be timed while it compiles dsep.
    for package in ("dsep", "design", "plotting", "gallery", "cli"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    print(f"Seed {options.seed}.\n\n{_line(HEADERS)}\n{_line(['---'] * len(HEADERS))}")
    for name in options.suites or known:
        with TemporaryDirectory() as folder:
            for job in import_module(f"{suites.__name__}.{name}").jobs(Path(folder), options.seed):
                if options.only in f"{job.feature} {job.size}":
                    print(_line(_cells(job, measure(job))), flush=True)


def _cells(job: Job, timing: Timing) -> list[str]:
    cells = [job.feature, job.size, _time(timing.seconds), f"{timing.megabytes:,.0f}"]
    cells += [_time(timing.command[0]), f"{timing.command[1]:,.0f}"] if timing.command else ["", ""]
    ranked = sorted(timing.peers.items(), key=lambda peer: peer[1])
    cells.append("; ".join(f"{name} {_time(seconds)}" for name, seconds in ranked))
    cells.append("; ".join(_ratio(seconds / timing.seconds) for _, seconds in ranked))
    return [*cells, job.target]


def _time(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _ratio(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:#.2g}x"


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
