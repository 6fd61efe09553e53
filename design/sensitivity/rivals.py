"""Named models that are set against each other, and their fits to the same data."""

from __future__ import annotations

from collections.abc import Mapping

from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.data.reading import Data, read_cases
from dsep.design.fitting.posterior import Posterior
from dsep.design.seeds import Seed, generator
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.errors import DsepError, at
from dsep.progress import Progress
from dsep.wording import listing

Alternative = Model | Study | Posterior
"""Of a study, only the model counts, and any draws."""


def as_model(alternative: Alternative) -> Model:
    """The model itself."""
    return alternative if isinstance(alternative, Model) else alternative.model


def check_named(models: Mapping[str, Alternative]) -> None:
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
    data: Data | Posterior | None,
    *,
    seed: Seed,
    progress: Progress,
) -> dict[str, Posterior]:
    """Each model's posterior, once it is known that they all cover the same data."""
    check_named(models)
    if isinstance(data, Posterior):
        data = data.cases
    if data is None:
        data = next((one.cases for one in models.values() if isinstance(one, Posterior)), None)
    if data is None:
        raise DsepError("Models are compared on data. Give a file or a DataFrame of cases.")
    read = {}
    for name, each in models.items():
        with at(name):
            read[name] = (
                each.cases if isinstance(each, Posterior) else read_cases(as_model(each), data)
            )
    _check_alike(models, read)
    rng, posteriors = generator(seed), {}
    for done, (name, each) in enumerate(models.items()):
        progress(done, len(models))
        with at(name):
            posteriors[name] = (
                each if isinstance(each, Posterior) else as_model(each).fit(read[name], seed=rng)
            )
    return posteriors


def _check_alike(models: Mapping[str, Alternative], read: Mapping[str, Cases]) -> None:
    def observed(cases: Cases) -> Cases:
        names = sorted(
            n
            for n, seen in zip(cases.nodes, cases.patterns.T, strict=True)
            if (seen != UNSEEN).any()
        )
        return Cases.of(
            names, cases.patterns[:, [cases.nodes.index(n) for n in names]], cases.counts
        )

    (first, cases), *others = ((name, observed(each)) for name, each in read.items())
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
