"""Named models that are set against each other, and their fits to the same data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dsep.design.data.cases import Cases
from dsep.design.data.reading import Data, read_cases
from dsep.design.fitting.fit import Fit, fit
from dsep.design.model.causal import CausalModel
from dsep.design.seeds import Seed, generator
from dsep.design.value.inquiry import Inquiry, StudySpec, Theory, at_theory
from dsep.errors import DsepError, at
from dsep.progress import Progress
from dsep.wording import listing

Alternative = CausalModel | Inquiry | Fit


def as_study(alternative: Alternative) -> Inquiry:
    """A study as it is, or else one that asks nothing yet."""
    if isinstance(alternative, Fit):
        return Inquiry({"": Theory(alternative.model, draws=alternative.draws)}, StudySpec())
    if isinstance(alternative, Inquiry):
        return alternative
    if not isinstance(alternative, CausalModel):
        raise DsepError('A study starts from a model: Study(Model("X -> Y"), query=...).')
    return Inquiry({"": Theory(alternative)}, StudySpec())


def as_model(alternative: Alternative) -> CausalModel:
    """The model itself."""
    return as_study(alternative).model


def theories_of(study: Inquiry) -> dict[str, Theory]:
    """The theories that have any weight. That of a study with one model has no name."""
    named = {name: theory for name, theory in study.theories.items() if theory.weight}
    return named or {"": Theory(study.model, draws=study.draws)}


def with_theories(study: Inquiry, changed: Mapping[str, Theory], **keys: Any) -> Inquiry:
    """The study with other versions of some of its `theories_of`, and any other keys."""
    if study.theories:
        return study.replace(theories={**study.theories, **changed}, **keys)
    return study.replace(model=changed[""].model, draws=changed[""].draws, **keys)


def theory_fits(
    study: Inquiry, data: Data | Fit, *, seed: Seed, progress: Progress, alike: bool = True
) -> dict[str, Fit]:
    """The fit of each of `theories_of` a study. If `alike`, all must cover the same columns."""
    fits, rng = {}, generator(seed)
    for name, theory in theories_of(study).items():
        with at_theory(name):
            if isinstance(data, Fit):
                fits[name] = data.under(theory.model)
            else:
                fits[name] = fit(theory.model, data, seed=rng, progress=progress)
    if alike:
        check_alike(fits, {name: each.cases for name, each in fits.items()})
    return fits


def check_fitted(fitted: Fit) -> None:
    """Refuse anything but a fit."""
    if not isinstance(fitted, Fit):
        raise DsepError("This check is of a model that was fitted. Pass model.fit(data).")


def observed(cases: Cases) -> dict[str, int]:
    """The nodes that any case shows, and in how many cases."""
    return {name: cases.total - gaps for name, gaps in cases.gaps().items() if gaps < cases.total}


def check_named(models: object) -> None:
    """Refuse anything but models by name."""
    is_named = isinstance(models, Mapping) and all(
        isinstance(m, Alternative) for m in models.values()
    )
    if not (is_named and models):
        raise DsepError(
            'Give each model a name: {"direct": Model("X -> Y"), "none": Model("X; Y")}.'
        )


def fitted(
    models: Mapping[str, Alternative],
    data: Data | Fit | None,
    *,
    seed: Seed,
    progress: Progress,
) -> dict[str, Fit]:
    """Each model's posterior, once it is known that they all cover the same data."""
    check_named(models)
    if isinstance(data, Fit):
        data = data.cases
    if data is None:
        data = next((one.cases for one in models.values() if isinstance(one, Fit)), None)
    if data is None:
        raise DsepError("Models are compared on data. Give a file or a DataFrame of cases.")
    read = {}
    for name, each in models.items():
        with at(name):
            read[name] = each.cases if isinstance(each, Fit) else read_cases(as_model(each), data)
    check_alike(models, read)
    rng, posteriors = generator(seed), {}
    for done, (name, each) in enumerate(models.items()):
        progress(done, len(models))
        with at(name):
            posteriors[name] = (
                each if isinstance(each, Fit) else fit(as_model(each), read[name], seed=rng)
            )
    return posteriors


def check_alike(models: Mapping[str, Alternative], read: Mapping[str, Cases]) -> None:
    """Refuse models that have `read` different things in the data."""

    def shown(cases: Cases) -> Cases:
        names = sorted(observed(cases))
        columns = [cases.nodes.index(name) for name in names]
        return Cases.of(names, cases.patterns[:, columns], cases.counts)

    (first, cases), *others = ((name, shown(each)) for name, each in read.items())
    for name, theirs in others:
        if odd := sorted(set(cases.nodes) ^ set(theirs.nodes)):
            raise DsepError(
                f'"{first}" and "{name}" cover different columns of the data: only one has '
                f"{listing(odd)}. A model that predicts less always scores higher. Give both the "
                "same nodes, even as lone ones, or remove those columns."
            )
        for node in cases.nodes:
            if as_model(models[first]).variables[node] != as_model(models[name]).variables[node]:
                raise DsepError(
                    f'"{first}" and "{name}" give {node} different values. Make them alike.'
                )
        if theirs != cases:
            raise DsepError(
                f'"{first}" and "{name}" have different cases. Fit both to the same data.'
            )
