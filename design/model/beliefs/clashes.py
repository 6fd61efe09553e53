"""Keys of a node that disagree, or do nothing. Stored studies may have them, so none is refused."""

from collections.abc import Iterator

from dsep.design.model.beliefs.base import Beliefs
from dsep.design.model.beliefs.ranges import RANGE_SLACK
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.spec import ModelSpec
from dsep.errors import DsepError, at, unknown
from dsep.wording import listing, number


def clashes(
    stated: Stated, beliefs: Beliefs, defaults: ModelSpec, *, is_latent: bool
) -> Iterator[str]:
    """A sentence for each way in which `beliefs` are not all that was `stated`."""
    node, spec = stated.signature.node, stated.spec
    if spec.ranges:
        yield from _outside_ranges(beliefs)
    if stated.signs != beliefs.stated.signs:
        signs = zip(stated.parents, stated.signs, beliefs.stated.signs, strict=True)
        parents = listing(parent for parent, sign, held in signs if sign != held)
        yield (
            f"The chances of {node.name} allow effects of {parents} against the study's signs, "
            f'and are used as stated. To say so, put signs = "?" under [{stated.place}].'
        )
    if node.is_reversed:
        selectors = [*(spec.shares or ()), *(spec.ranges or ()), *(spec.keep or ()), *spec.drop]
        if any(text.isdigit() and text not in node.values for text in selectors):
            yield (
                f'In the labels of {node.name}, 0 stands for "{node.listed[0]}", which its values '
                f'list first. List "{node.listed[1]}" first to have 0 stand for that.'
            )
    for key, reason in _unused(stated, defaults, is_latent):
        if getattr(spec, key) is not None:
            yield f"{stated.place}.{key} goes unused: {reason}. Change or remove it."


def _outside_ranges(beliefs: Beliefs) -> Iterator[str]:
    stated, shares = beliefs.stated, beliefs.ranged or beliefs.adjustable
    for text, (low, high) in (stated.spec.ranges or {}).items():
        with at(f"{stated.place}.ranges"):
            if text not in shares:
                raise unknown(text, f"a stated chance of {beliefs.name}", shares)
            if low > high:
                raise DsepError(f'The range of "{text}" runs backwards. Write [{high:g}, {low:g}].')
        if not low - RANGE_SLACK <= shares[text] <= high + RANGE_SLACK:
            yield (
                f'The other beliefs about {beliefs.name} put "{text}" at {number(shares[text])}, '
                f"outside its range of {low:g} to {high:g}. They are used as stated. Change them "
                f"or the range, under [{stated.place}]."
            )


def _unused(stated: Stated, defaults: ModelSpec, is_latent: bool) -> Iterator[tuple[str, str]]:
    """The keys that would do nothing here, each with the reason."""
    spec, name = stated.spec, stated.signature.node.name
    if is_latent:
        for key in ("cost", "trip", "source", "sought_when"):
            yield key, f"{name} is latent, and cannot be looked for"
    if not stated.signs:
        yield "coupling", f"{name} has no parents"
        if spec.signs not in ("?", {}):
            yield "signs", f"signs go with the arrows into a node, and {name} has none"
    has_total = spec.prior_weight or (defaults.prior_weight and not isinstance(spec.alpha, float))
    for place, when in enumerate(spec.when, start=1):
        if not (when.alpha or when.shares or when.chances is not None):
            yield "when", f"number {place} says nothing but types"
        if has_total and isinstance(when.alpha, float):
            yield "when", f"prior_weight overrules the weight that number {place} gives in alpha"
