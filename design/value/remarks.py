"""What must be said beside an answer: how its input was read, and what it rests on."""

from collections.abc import Iterator

from dsep.design.model.clues import NOTHING
from dsep.design.query.grammar import quoted
from dsep.design.value.case import Case, ImpossibleEvidence
from dsep.design.value.provisos import provisos
from dsep.design.value.standings import in_words
from dsep.wording import listing

SHOWN_SEARCHES = 3
SHOWN_PROVISOS = 4


def remarks(case: Case) -> Iterator[str]:
    """Every remark on the answer in `case`."""
    yield from case.remarks
    yield from _searches_in_vain(case)
    nodes = (node for each in case.models for node in each.model.nodes.values())
    yield from dict.fromkeys(clash for node in nodes for clash in node.clashes)
    variables = (each for under in case.models for each in under.model.variables.values())
    if turned := list(
        dict.fromkeys(f'"{v.values[1]}" at {v.name}' for v in variables if v.is_reversed)
    ):
        yield (
            f"These count as 1, though listed first: {listing(turned)}. To keep the order listed, "
            "add as_listed = true to the node."
        )
    yield from _provisos(case)
    if wide := list(dict.fromkeys(name for each in case.models for name in each.estimated())):
        yield (
            f"The signs of {listing(wide)} allow too many types to count, so their shares come "
            "from a fixed sample of them. The Monte Carlo error allows for that."
        )


def _provisos(case: Case) -> Iterator[str]:
    """A sentence that holds under only some of the theories names them."""
    theories: dict[str, list[str]] = {}
    for name, (_, under) in case.theories.items():
        for sentence in provisos(under):
            theories.setdefault(sentence, []).append(name)
    for sentence, names in list(theories.items())[:SHOWN_PROVISOS]:
        is_general = len(names) == len(case.theories)
        yield sentence if is_general else f"Under {listing(names, limit=4)}: {sentence}"
    if theories.keys() - list(theories)[:SHOWN_PROVISOS]:
        yield "The like holds under other theories, each of which says so when it is picked alone."


def _searches_in_vain(case: Case) -> Iterator[str]:
    """People also write "nothing" for "I looked, and it was not there", which is evidence."""
    vain = case.evidence.in_vain
    if not vain:
        return
    read = listing(f"{quoted(name)}={NOTHING}" for name in vain)
    others = []
    for name in vain[:SHOWN_SEARCHES]:
        variable = case.clues[name].variable
        absent = variable.values[0]
        try:
            tables = case.after({name: absent}).pooled()
            value, likeliest = case.scale(tables).answer(tables.joint[0])
            outcome = f"would make the answer {in_words(value, likeliest)}"
        except ImpossibleEvidence:
            outcome = "has no chance in this model"
        others.append(f"{quoted(name)}={absent}, which {outcome}")
    yield (
        f'{read} is read as "could not find out", which teaches nothing. If you looked and it was '
        f"not there, the finding is {listing(others)}."
    )
