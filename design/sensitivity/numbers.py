"""Every number that a study states, by name, and the study in which some have other values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from dsep.design.inference.draws import Draws
from dsep.design.model.beliefs.chances import Chances
from dsep.design.model.beliefs.selectors import read_selector
from dsep.design.model.beliefs.words import setting_in_words
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import RatesSpec, SourceSpec
from dsep.design.model.items import InformantSpec, ItemSpec
from dsep.design.model.keys import TOLERANCE, Rate, middle
from dsep.design.model.nodes import Node
from dsep.design.query.expressions import outcomes
from dsep.design.sensitivity.rivals import theories_of, with_theories
from dsep.design.value.inquiry import Inquiry, Theory
from dsep.graph import Edge, Graph

PERFECT = {"sensitivity": 1.0, "false_positive": 0.0, "availability": 1.0}
"""The rates of a source that states none."""


@dataclass
class Draft:
    """The parts of a study that are being changed. `chances` go by theory, node and name."""

    theories: dict[str, Theory]
    evidence: dict[str, ItemSpec]
    informants: dict[str, InformantSpec]
    chances: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)


Edit = Callable[[Draft, float], None]


@dataclass(frozen=True, eq=False)
class Number:
    """A number from 0 to 1, with the `ends` of its range if it has one.

    The chance of anything is linear in it between its `kinks`. Where those are None, it is curved.
    A number that is not `is_stated` has its default.
    """

    owner: str
    name: str
    value: float
    edits: tuple[Edit, ...]
    ends: tuple[float, float] | None = None
    kinks: tuple[float, ...] | None = ()
    is_stated: bool = True

    @property
    def label(self) -> str:
        """As in `minutes: sensitivity`."""
        return f"{self.owner}: {self.name}"


def numbers(study: Inquiry) -> dict[tuple[str, str], Number]:
    """Those of the evidence, then the theories' weights, then each theory's own.

    A number on which the theories differ has the theory before its owner, as in `norms.Y`.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X"), "X", evidence={"memo": {"about": "X", "sensitivity": [0.5, 0.9]}})
    >>> [(each.label, each.value) for each in numbers(study).values() if each.is_stated]
    [('memo: sensitivity', 0.7)]
    """
    found = list(_of_evidence(study))
    theories = theories_of(study)
    total = sum(theory.weight for theory in theories.values())
    for name, theory in theories.items() if study.has_rivals else ():
        found.append(Number(name, "weight", theory.weight / total, (partial(_set_weight, name),)))
    versions: dict[tuple[str, str], dict[str, Number]] = defaultdict(dict)
    is_factual = _is_factual(study)
    for name, theory in theories.items():
        for each in _of_theory(name, theory, is_factual):
            versions[each.owner, each.name][name] = each
    owning: dict[str, set[str]] = defaultdict(set)
    for (owner, _), by_theory in versions.items():
        owning[owner].update(by_theory)
    for by_theory in versions.values():
        first, *_ = alike = list(by_theory.values())
        is_in_all = len(alike) == len(owning[first.owner])
        if is_in_all and len({(each.value, each.ends, each.kinks) for each in alike}) == 1:
            found.append(replace(first, edits=tuple(e for each in alike for e in each.edits)))
        else:
            found += [replace(n, owner=f"{theory}.{n.owner}") for theory, n in by_theory.items()]
    return {(each.owner, each.name): each for each in found}


def restated(study: Inquiry, values: Iterable[tuple[Number, float]]) -> Inquiry:
    """The study in which some numbers have these values."""
    draft = Draft(theories_of(study), dict(study.spec.evidence), dict(study.spec.informants))
    for number, value in values:
        for edit in number.edits:
            edit(draft, value)
    theories = draft.theories
    for (name, node), chances in draft.chances.items():
        theories[name] = _with_chances(theories[name], node, chances)
    others = sum(theory.weight for name, theory in theories.items() if name not in draft.weights)
    scale = (1 - sum(draft.weights.values())) / (others or 1)
    for name, theory in theories.items() if draft.weights else ():
        theories[name] = replace(
            theory, weight=max(draft.weights.get(name, theory.weight * scale), 0)
        )
    return with_theories(study, theories, evidence=draft.evidence, informants=draft.informants)


def type_share(theory: str, node: Node, selector: str, value: float, *, is_alone: bool) -> Number:
    """The share of some types. Unless it moves alone, other shares keep their proportions."""

    def edit(draft: Draft, share: float) -> None:
        model = draft.theories[theory].model
        own = model.nodes[node.name]
        stated, is_root = _stated_shares(own), own.spec.chances is not None and not own.parents
        if (is_root or not is_alone) and (rest := 1 - stated.get(selector, value)) > TOLERANCE:
            stated = {text: each * (1 - share) / rest for text, each in stated.items()}
        least = 1e-100 if own.spec.when else 0  # 0 would remove types that a `when` names
        keys = {"shares": stated | {selector: share or least}} | dict.fromkeys(
            ["chances"] * is_root
        )
        _set_model(draft, theory, model.with_node(node.name, **keys))

    ends = (node.spec.ranges or {}).get(selector)
    kinks = None if node.spec.when or node.spec.ranges else ()
    return Number(node.name, selector, value, (edit,), ends, kinks)


def share_now(model: CausalModel, name: str, selector: str) -> float:
    """The share of the types that a selector matches, before any `when`."""
    node = (model.with_node(name, when=None) if model.nodes[name].spec.when else model).nodes[name]
    beliefs = node.listed()
    return float(beliefs.shares @ read_selector(selector, node.signature).matches(beliefs.types))


def _with_chances(theory: Theory, name: str, chances: Mapping[str, float]) -> Theory:
    """A theory with other chances at one node: as a single draw, or else written out anew."""
    model, values = theory.model, np.array([[*chances.values()]])
    node = model.nodes[name]
    if node.beliefs.adjustable:
        shares = {name: node.beliefs.adjusted([*chances], values)}
        draws = Draws(model, 1, {**(theory.draws.shares if theory.draws else {}), **shares})
        return replace(theory, draws=draws)
    (table,) = _table(model, node).adjusted([*chances], values)
    rows = {
        setting_in_words(node.signature, setting): dict(
            zip(map(str, node.variable.values), row, strict=True)
        )
        for setting, row in enumerate(table.tolist())
    }
    model = model.with_node(name, chances=rows, signs=None, ranges=None)
    return replace(theory, model=model, draws=theory.draws and replace(theory.draws, model=model))


def _table(model: CausalModel, node: Node) -> Chances:
    return Chances.declared(node.beliefs.stated, model.spec, None, None)


def _of_evidence(study: Inquiry) -> Iterator[Number]:
    for name, item in study.spec.evidence.items():
        for value, rate in (item.chances or {}).items():
            yield _rate(name, value, rate, partial(_set_item_chance, name, value))
        yield from _rates(name, item, partial(_set_item, name), has_table=bool(item.chances))
    for name, informant in study.spec.informants.items():
        yield _rate(
            name, "reliability", informant.reliability, partial(_set_informant, name, "reliability")
        )
        guess = _rate(
            name, "otherwise", informant.otherwise, partial(_set_informant, name, "otherwise")
        )
        # It counts once for each of their items.
        yield replace(guess, kinks=None, is_stated="otherwise" in informant.stated())


def _of_theory(name: str, theory: Theory, is_factual: bool) -> Iterator[Number]:
    model = theory.model
    for edge, chance in model.doubtful.items():
        yield Number(" -> ".join(edge), "maybe", chance, (partial(_set_arrow, name, edge),))
    for node in model.nodes.values():
        source = node.spec.source or SourceSpec()
        has_table = bool(source.matrix) or node.variable.size != 2
        yield from _rates(
            node.name, source, partial(_set_source, name, node.name), has_table=has_table
        )
        if not theory.draws:  # or else its shares were learned, and are no longer those stated
            yield from _of_beliefs(name, model, node, is_factual)


def _of_beliefs(theory: str, model: CausalModel, node: Node, is_factual: bool) -> Iterator[Number]:
    ranges, table = node.spec.ranges or {}, node.spec.chances
    if node.beliefs.adjustable:
        for row, chance in node.beliefs.adjustable.items():
            edit = partial(_set_chance, theory, node.name, row)
            kinks = () if is_factual else _kinks(node, row)
            yield Number(node.name, row, chance, (edit,), ranges.get(row), kinks)
        return
    # A confound or a doubtful arrow turns a table into the shares of types.
    rows = _table(model, node).adjustable if node.parents and table is not None else {}
    for row, chance in rows.items():
        edit = partial(_set_chance, theory, node.name, row)
        yield Number(node.name, row, chance, (edit,), ranges.get(row), None)
    shares = _stated_shares(node)
    if table is not None and len(shares) == 2:  # either chance follows from the other
        del shares[next(iter(shares))]
    for text in (text for text in {**shares, **ranges} if text not in rows):
        share = shares[text] if text in shares else share_now(model, node.name, text)
        yield type_share(theory, node, text, share, is_alone=False)


def _stated_shares(node: Node) -> dict[str, float]:
    """Its `shares`, which the `chances` of a node with no parents also are."""
    if node.spec.chances is None or node.parents:
        return dict(node.spec.shares or {})
    beliefs = node.listed()
    labels = map(node.signature.label, beliefs.types.responses)
    return dict(
        zip(labels, beliefs.shares.reshape(-1, len(beliefs.types))[0].tolist(), strict=True)
    )


def _kinks(node: Node, row: str) -> tuple[float, ...] | None:
    """Under the monotone coupling, an effect changes its sign where one row passes another."""
    coupling = node.beliefs.open_coupling
    if coupling is None:
        return ()
    if coupling != "monotone" or node.variable.size > 2:
        return None
    return tuple(
        sorted({chance for other, chance in node.beliefs.adjustable.items() if other != row})
    )


def _is_factual(study: Inquiry) -> bool:
    case = study.case().models[0]
    said = (case.query, *case.evidence.expressions, *(clue.truth for clue in case.items.values()))
    return not any(outcome.world for each in said for outcome in outcomes(each))


def _rates(
    owner: str, spec: RatesSpec, edit: Callable[[str, Draft, float], None], *, has_table: bool
) -> Iterator[Number]:
    stated = spec.stated()
    for key in ["availability"] if has_table else PERFECT:
        rate = getattr(spec, key) if key in stated else PERFECT[key]
        yield replace(_rate(owner, key, rate, partial(edit, key)), is_stated=key in stated)


def _rate(owner: str, name: str, rate: Rate, edit: Edit) -> Number:
    return Number(owner, name, middle(rate), (edit,), rate if isinstance(rate, tuple) else None)


def _set_item(name: str, key: str, draft: Draft, value: float) -> None:
    draft.evidence[name] = draft.evidence[name].updated({key: value})


def _set_item_chance(name: str, key: str, draft: Draft, value: float) -> None:
    item = draft.evidence[name]
    draft.evidence[name] = item.updated({"chances": {**(item.chances or {}), key: value}})


def _set_informant(name: str, key: str, draft: Draft, value: float) -> None:
    draft.informants[name] = draft.informants[name].updated({key: value})


def _set_weight(theory: str, draft: Draft, value: float) -> None:
    draft.weights[theory] = value


def _set_chance(theory: str, node: str, row: str, draft: Draft, value: float) -> None:
    draft.chances.setdefault((theory, node), {})[row] = value


def _set_source(theory: str, node: str, key: str, draft: Draft, value: float) -> None:
    model = draft.theories[theory].model
    source = (model.nodes[node].spec.source or SourceSpec()).updated({key: value})
    _set_model(draft, theory, model.with_node(node, source=source))


def _set_arrow(theory: str, edge: Edge, draft: Draft, value: float) -> None:
    model = draft.theories[theory].model
    arrows: Mapping[Edge, float] = {**model.doubtful, edge: value}
    maybe = {Graph(edges=[each]).to_statements(): chance for each, chance in arrows.items()}
    _set_model(draft, theory, model.replace(maybe=maybe))


def _set_model(draft: Draft, theory: str, model: CausalModel) -> None:
    draft.theories[theory] = replace(draft.theories[theory], model=model)
