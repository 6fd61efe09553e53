"""What requests work with beside the study's text: its folder, and the latest fits."""

from __future__ import annotations

from copy import copy
from pathlib import Path

from dsep.app.keys import Keys, table
from dsep.design import Model, Posterior, Study
from dsep.design.studies.toml import read_toml
from dsep.errors import DsepError, at
from dsep.files import read_text
from dsep.progress import Progress, quietly

KEPT_FITS = 4

Fits = dict[str, Posterior]
"""A fit for each theory. That of a study with no rivals has the empty name."""


class Desk:
    """The study's `folder`, outside which no file is read, and `fits` by their tickets."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.fits: dict[str, Fits] = {}
        self.progress: Progress = quietly

    def reporting_to(self, progress: Progress) -> Desk:
        """The same desk, for one request."""
        desk = copy(self)
        desk.progress = progress
        return desk

    def study(self, text: str, fit: str | None = None) -> Study:
        """The study that `text` states; with a ticket, after learning from that fit."""
        self._check_files(read_toml(text), self.folder, set())
        study = Study.parse(text, folder=self.folder)
        if fit is None:
            return study
        return study.replace(
            draws={n: each.draws for n, each in self.posteriors(fit, study).items()}
        )

    def model(self, text: str, theory: str | None) -> Model:
        """The model of the study, or of one of its rival theories."""
        study = self.study(text)
        return (study if theory is None else study.under(theory)).model

    def file(self, name: str | Path) -> Path:
        """A file that the study names, if it lies in the study's folder."""
        try:
            path = (self.folder / name).resolve()
        except (OSError, RuntimeError, ValueError):
            raise DsepError(f"{name!r} cannot name a file. Check the path.") from None
        if not path.is_relative_to(self.folder.resolve()):
            raise DsepError(
                "The workbench reads no file outside the study's folder. "
                f"Copy {Path(name).name} into that folder, and name the copy."
            )
        return path

    def keep(self, ticket: str, fits: Fits) -> None:
        """Hold a fit for later requests, and let the oldest go."""
        self.fits[ticket] = fits
        for old in list(self.fits)[:-KEPT_FITS]:
            self.fits.pop(old, None)

    def posteriors(self, ticket: str, study: Study) -> Fits:
        """The fits of a ticket, if the study's theories are still those that were fitted."""
        held, wanted = self.fits.get(ticket, {}), by_theory(study)
        if not wanted.keys() <= held.keys():
            raise DsepError("The fit is not of this study as it now stands. Fit the data again.")
        return {name: held[name].under(each.model) for name, each in wanted.items()}

    def _check_files(self, keys: Keys, folder: Path, seen: set[Path]) -> None:
        """Refuse a study that names a file elsewhere, itself or through its theories' studies."""
        for key, name in keys.items():
            if isinstance(name, str) and (key.endswith("_file") or key == "study"):
                with at(key):
                    path = self.file(folder / name)
                    if key == "study" and path not in seen:
                        seen.add(path)
                        self._check_files(read_toml(read_text(path)), (folder / name).parent, seen)
        for theory in table(keys, "theories"):
            with at(f"theories.{theory}"):
                self._check_files(table(keys, "theories", theory), folder, seen)


def by_theory(study: Study) -> dict[str, Study]:
    """The study under each of its theories that has any weight."""
    live = (name for name, theory in study.theories.items() if theory.weight)
    return {name: study.under(name) for name in live} or {"": study}
