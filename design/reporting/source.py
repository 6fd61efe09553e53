"""The study's file as a report carries it: comments and all, and ready to take more findings."""

from contextlib import suppress
from dataclasses import dataclass

from dsep.design.studies.study import Study
from dsep.design.studies.toml import read_toml, write_toml
from dsep.display import printable
from dsep.errors import DsepError
from dsep.files import FilePath
from dsep.wording import option

FILE_KEYS = {"graph_file", "network_file", "evidence_file", "study"}


@dataclass(frozen=True)
class StudyText:
    """Two texts of one study. A `[findings.NAME]` section can be added at the end of either.

    `own` is the user's file, which may name others. `whole` stands alone. Each is written afresh
    only where the user's will not do.
    """

    own: str
    whole: str

    @classmethod
    def of(cls, study: Study, source: str | None, folder: FilePath) -> "StudyText":
        """The texts of `study`, which was read from `source`, the text of a file in `folder`.

        >>> source = 'graph = "X -> Y"  # mine\\nquery = "Y"\\n'
        >>> print(StudyText.of(Study.parse(source, findings={"X": 1}), source, ".").own)
        graph = "X -> Y"  # mine
        query = "Y"
        <BLANKLINE>
        [findings.X]
        found = 1
        """
        saved = study.to_toml()
        with suppress(DsepError, ValueError):
            if source is not None:
                own = _with_findings(_open_ended(source), study)
                if _is_same(Study.parse(own, folder=folder), study):
                    return cls(own, saved if _names_files(own) else own)
        return cls(saved, saved)

    def about(self, case: str | None) -> "StudyText":
        """The texts under a comment that names any `case` of the data, as no key does."""
        if case is None:
            return self
        cure = printable(" ".join(option("case", case).split()))
        note = f"# This is about one case of the data. Pass them again, with {cure}\n"
        return self if note in self.own else StudyText(note + self.own, note + self.whole)


def _open_ended(source: str) -> str:
    """Findings that stand in braces move to a section, since braces can take no more."""
    source = source.replace("\r\n", "\n").rstrip("\n") + "\n"
    with suppress(DsepError):
        read_toml(f'{source}[findings."\\t"]')
        return source
    import tomlkit

    document = tomlkit.parse(source)
    stated, section = document.pop("findings"), tomlkit.table()
    section.update(stated)
    if stated.trivia.comment:
        section.comment(stated.trivia.comment)
    return f"{document.as_string()}\n{tomlkit.dumps({'findings': section})}"


def _with_findings(source: str, study: Study) -> str:
    """`source`, and after it the study's findings that it lacks."""
    stated = read_toml(source).get("findings", {})
    more = {
        clue: study.finding(clue).stated() for clue in study.spec.findings if clue not in stated
    }
    return f"{source}\n{write_toml({'findings': more})}" if more else source


def _is_same(read: Study, study: Study) -> bool:
    """Whether two studies are one, however their findings are spelled."""
    findings = [[(c, each.finding(c)) for c in each.findings] for each in (read, study)]
    rest = [each.replace(findings={}).to_toml() for each in (read, study)]
    return findings[0] == findings[1] and rest[0] == rest[1]


def _names_files(source: str) -> bool:
    keys = read_toml(source)
    return any(FILE_KEYS & each.keys() for each in (keys, *keys.get("theories", {}).values()))
