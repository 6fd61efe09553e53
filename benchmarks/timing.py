"""What a benchmark is, and how one is measured."""

import gc
import inspect
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

PATIENCE = 1.5
"""Seconds after which a measurement stops repeating."""


@dataclass(frozen=True)
class Job:
    """One feature at one size.

    Each module of `benchmarks/suites` has a generator `jobs(folder, seed)`, which builds fresh
    inputs from the seed, writes any files to the scratch folder, and yields these. A job is
    measured before the next is built.
    """

    feature: str
    size: str
    ours: Callable[[], object]
    peers: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    command: Sequence[object] = ()
    """The arguments of `dsep` that do the same work."""
    target: str = ""
    first_call: bool = False
    """Time the usual call on an input that dsep has not seen, and not the best of many."""
    own_clock: bool = False
    """Each call returns the seconds that it measured itself, and the median is kept."""


@dataclass(frozen=True)
class Timing:
    """CPU seconds and peak megabytes of one job."""

    seconds: float
    megabytes: float
    peers: dict[str, float]
    command: tuple[float, float] | None


def measure(job: Job) -> Timing:
    """Time ours and the peers in turns, and keep each one's best, or median if the job says so."""
    gc.collect()
    gc.freeze()  # or every collection would go through the peers' modules
    calls = [job.ours, *job.peers.values()]
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(15):
        for call, seen in zip(calls, times, strict=True):
            if sum(seen) < PATIENCE or (len(seen) < 2 and sum(seen) < 4 * PATIENCE):
                if job.first_call:
                    forget_inputs()
                seen.append(cast("float", call()) if job.own_clock else cpu_seconds(call))
    is_median = job.first_call or job.own_clock
    ours, *theirs = (statistics.median(seen) if is_median else min(seen) for seen in times)
    peers = dict(zip(job.peers, theirs, strict=True))
    command = process([sys.executable, "-m", "dsep.cli", *job.command]) if job.command else None
    if job.first_call:
        forget_inputs()
    return Timing(ours, peak_megabytes(job.ours), peers, command)


def forget_inputs() -> None:
    """Empty each cache of dsep's that an input can fill. The grammars' parsers stay."""
    ours = (name for name in sys.modules if name.startswith("dsep.") and name != "dsep.syntax")
    modules = [sys.modules[name] for name in ours]
    for function in (each for module in modules for each in vars(module).values()):
        if hasattr(function, "cache_clear") and inspect.signature(function).parameters:
            function.cache_clear()


def cpu_seconds(call: Callable[[], object]) -> float:
    """CPU time of one call, child processes included."""
    gc.collect()
    bytearray(4096)  # now, and not in this call, the allocator tidies up after the last one
    start = _clock()
    call()
    return _clock() - start


def peak_megabytes(call: Callable[[], object]) -> float:
    """The most memory that one call holds at once."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def process(arguments: Sequence[object]) -> tuple[float, float]:
    """CPU seconds and peak resident megabytes of a whole process."""
    # A child's peak memory starts from its parent's, so a small process does the launching.
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "use = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(use.ru_utime + use.ru_stime, use.ru_maxrss / 1e3)"
    )
    command = [sys.executable, "-S", "-c", launcher, *map(str, arguments)]
    seconds, megabytes = map(float, subprocess.check_output(command).split())
    return seconds, megabytes


def _clock() -> float:
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system
