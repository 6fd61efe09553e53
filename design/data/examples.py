"""The bundled data, which are simulated."""

from pathlib import Path

from dsep.errors import unknown

FOLDER = Path(__file__).parents[1] / "studies" / "examples"


def example_data(name: str) -> Path:
    """The file of simulated cases that goes with a bundled study.

    >>> example_data("democracy").name
    'democracy.csv'
    """
    files = {file.stem: file for file in sorted(FOLDER.glob("*.csv"))}
    if name.casefold() not in files:
        raise unknown(name, "an example with data", files)
    return files[name.casefold()]
