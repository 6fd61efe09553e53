"""A fit as a file: a NumPy archive of plain arrays, with no pickle.

`about` is UTF-8 JSON that holds the format's version and the model as a study file. `patterns` and
`counts` are the data, and `shares_0`, `shares_1`... are the draws of the nodes that `about` lists
as `drawn`. Format 1 has no names of cases, and some of its keys meant something else.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.fitting.fit import Fit
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.limits import MAX_FIT_BYTES
from dsep.design.query.variables import Variable
from dsep.design.studies.file import dump
from dsep.design.studies.study import Study
from dsep.design.studies.toml import read_toml, write_toml
from dsep.design.value.inquiry import StudySpec, Theory
from dsep.errors import DsepError, LimitError, at
from dsep.files import FilePath, check_replaceable, replacing
from dsep.wording import advice

FORMAT = 2
KIND = "dsep fit"

FIGURES = ("chains", "rhat", "ess", "seed", "effort")


def write_fit(fit: Fit, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a fit, whole or not at all."""
    check_writable(path, overwrite=overwrite)
    cases, draws = fit.cases, fit.draws
    about = {
        "kind": KIND,
        "format": FORMAT,
        "model": dump(StudySpec(), {"": Theory(fit.model)}),
        "observed": cases.nodes,
        "notes": cases.notes,
        "names": dict(cases.names),
        "is_format_1": draws.is_format_1,
        "drawn": list(draws.shares),
        **{key: getattr(fit, key) for key in FIGURES},
    }
    arrays: dict[str, Any] = {f"shares_{n}": each for n, each in enumerate(draws.shares.values())}
    arrays |= {"patterns": cases.patterns, "counts": cases.counts}
    # Only draws that are mostly 0 repay compressing.
    is_sparse = any(np.count_nonzero(each) < each.size / 2 for each in draws.shares.values())
    save = np.savez_compressed if is_sparse else np.savez
    with replacing(path) as scratch, scratch.open("wb") as file:
        save(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)


def check_writable(path: FilePath, *, overwrite: bool = False) -> None:
    """Refuse a place where a fit cannot go, or where it would replace anything but a fit."""
    if not Path(path).resolve().parent.is_dir():
        raise DsepError(f"Cannot write {path}: there is no such folder. Check the path.")
    check_replaceable(path, overwrite=overwrite, is_superseded=_is_fit)


def _is_fit(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {"about.npy", "shares_0.npy"} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def read_fit(path: FilePath) -> Fit:
    """Open a fit, and check that its parts agree."""
    try:
        with at(path), Path(path).open("rb") as file:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_FIT_BYTES:
                raise LimitError("This is larger than any fit. Is it the right file?")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                return _fit(json.loads(arrays["about"].tobytes()), arrays)
    except DsepError:
        raise
    except OSError as error:
        raise DsepError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        cure = advice(
            command="Make one with dsep fit --output; a table of cases goes with --data.",
            python="Make one with Posterior.save; a table of cases goes to Model.fit.",
        )
        raise DsepError(f"{path} is not a saved fit, or is damaged. {cure}") from None


def _fit(about: Mapping[str, Any], arrays: Mapping[str, Any]) -> Fit:
    _require(about["kind"] == KIND)
    if about["format"] not in range(1, FORMAT + 1):
        raise DsepError(
            f"The fit has format {about['format']}, and this dsep reads up to {FORMAT}. "
            "Upgrade dsep."
        )
    text = _migrated(about["model"]) if about["format"] == 1 else about["model"]
    model = Study.parse(text).model
    is_format_1 = about["format"] == 1 or bool(about["is_format_1"])
    patterns, counts = arrays["patterns"].astype(np.int16), arrays["counts"].astype(np.int64)
    sizes = [model.variables[name].size for name in about["observed"]]
    _require(patterns.shape == (len(counts), len(sizes)) and (counts >= 0).all())
    _require(((patterns >= UNSEEN) & (patterns < sizes)).all())
    names = dict(about.get("names", {}))
    _require(set(names.values()) <= set(range(len(counts))))
    cases = Cases(tuple(about["observed"]), patterns, counts, tuple(about["notes"]), names)

    shares = {
        name: arrays[f"shares_{n}"].astype(float, copy=False)
        for n, name in enumerate(about["drawn"])
    }
    count, chains = len(arrays["shares_0"]), int(about["chains"])
    _require(chains > 1 and count >= 4 * chains and count % chains == 0)
    for name in model.nodes:
        alpha = dirichlet(model.nodes, name)
        _require((alpha is None) == (name not in shares))
        if alpha is not None:
            _require(shares[name].shape == (count, *alpha.shape) and shares[name].min() >= 0)
            _require(np.allclose(shares[name].sum(axis=-1), 1))
    rhat, ess, effort = (float(about[key]) for key in ("rhat", "ess", "effort"))
    _require(ess > 0)
    draws = Draws(model, count, shares, ess, is_format_1=is_format_1)
    return Fit(model, cases, draws, chains, rhat, ess, int(about["seed"]), effort)


def _migrated(text: str) -> str:
    """The model of a fit of format 1, in keys that mean now what it meant then."""
    keys = read_toml(text)
    if "prior_weight" not in keys:
        keys = {"format": keys["format"], "alpha": 1, **keys}
    for name, node in keys.get("nodes", {}).items():
        node.pop("ranges", None)
        if Variable.declared(name, tuple(node.get("values", (0, 1)))).is_reversed:
            node["as_listed"] = True
    return write_toml(keys)


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("The parts of the fit do not agree.")
