import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dsep.cli import main

# HYPOTHESIS_PROFILE=thorough searches longer, and afresh each time.
patient = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **patient)
settings.register_profile("thorough", max_examples=2000, **patient)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def third_party():
    """The folder of other people's graphs and data, which the project cannot ship."""
    folder = Path(__file__).parents[2] / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("needs the third-party graphs and data in ../shared/reference")
    return folder


@pytest.fixture(scope="session")
def pgmpy():
    """It is not installed with dsep on Python 3.15."""
    return pytest.importorskip("pgmpy")


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `dsep` with these arguments, in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _same_width_everywhere(monkeypatch):
    """Text is wrapped to the terminal, which tests must not depend on."""
    monkeypatch.setenv("COLUMNS", "100")
