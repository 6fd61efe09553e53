"""What requests work with beside the study's text: its folder, and the latest fits."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dsep.app.keys import Keys, read_keys, table
from dsep.design import Model, Study
from dsep.errors import DsepError, at
from dsep.files import read_text
from dsep.progress import Progress, quietly

if TYPE_CHECKING:
    from dsep.design import Posterior

KEPT_FITS = 4


@dataclass(frozen=True)
class Desk:
    """The study's `folder`, outside which no file is read, and `fits` by their tickets."""

    folder: Path
    progress: Progress = quietly
    fits: dict[str, Posterior] = field(default_factory=dict)

    def reporting_to(self, progress: Progress) -> Desk:
        """The same desk, for one request."""
        return replace(self, progress=progress)

    def study(self, text: str, fit: str | None = None) -> Study:
        """The study that `text` states; with a ticket, after learning from that fit."""
        self._check_files(read_keys(text), self.folder, set())
        study = Study.parse(text, folder=self.folder)
        if fit is None:
            return study
        return study.replace(draws=self.posterior(fit).under(study.model).draws)

    def model(self, text: str, theory: str | None) -> Model:
        """The model of the study, or of one of its rival theories."""
        return self.study(text).model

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

    def keep(self, ticket: str, posterior: Posterior) -> None:
        """Hold a fit for later requests, and let the oldest go."""
        self.fits[ticket] = posterior
        for old in list(self.fits)[:-KEPT_FITS]:
            self.fits.pop(old, None)

    def posterior(self, ticket: str) -> Posterior:
        """A fit that is being held."""
        if ticket not in self.fits:
            raise DsepError("The fit is no longer held. Fit the data again.")
        return self.fits[ticket]

    def _check_files(self, keys: Keys, folder: Path, seen: set[Path]) -> None:
        """Refuse a study that names a file elsewhere, itself or through its theories' studies."""
        for key, name in keys.items():
            if isinstance(name, str) and (key.endswith("_file") or key == "study"):
                with at(key):
                    path = self.file(folder / name)
                    if key == "study" and path not in seen:
                        seen.add(path)
                        self._check_files(read_keys(read_text(path)), (folder / name).parent, seen)
        for theory in table(keys, "theories"):
            with at(f"theories.{theory}"):
                self._check_files(table(keys, "theories", theory), folder, seen)
