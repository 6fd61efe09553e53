"""A fit as a file, and as ArviZ takes it.

The file is a NumPy archive of plain arrays, with no pickle. `about` is UTF-8 JSON that holds the
format's version and the model as a study file. `patterns` and `counts` are the data, and
`shares_0`, `shares_1`... are the draws of the nodes that `about` lists as `drawn`.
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
from dsep.design.fitting.posterior import Posterior
from dsep.design.inference.draws import MAX_SHARES, Draws, dirichlet
from dsep.design.model.beliefs.kinds import NoisyOr
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.errors import DsepError, LimitError, at
from dsep.files import FilePath, replacing

FORMAT = 1
KIND = "dsep fit"
MAX_BYTES = 16 * MAX_SHARES


def write_fit(posterior: Posterior, path: FilePath) -> None:
    """Write a fit, whole or not at all. Only an earlier fit is ever overwritten."""
    check_writable(path)
    cases, draws = posterior.cases, posterior.draws
    about = {
        "kind": KIND,
        "format": FORMAT,
        "model": Study(posterior.model).to_toml(),
        "observed": cases.nodes,
        "notes": cases.notes,
        "drawn": list(draws.shares),
        **{key: getattr(posterior, key) for key in ("chains", "rhat", "ess", "seed", "effort")},
    }
    arrays: dict[str, Any] = {f"shares_{n}": each for n, each in enumerate(draws.shares.values())}
    arrays |= {"patterns": cases.patterns, "counts": cases.counts}
    # Only draws that are mostly 0 repay compressing.
    is_sparse = any(np.count_nonzero(each) < each.size / 2 for each in draws.shares.values())
    save = np.savez_compressed if is_sparse else np.savez
    with replacing(path) as scratch, scratch.open("wb") as file:
        save(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)


def check_writable(path: FilePath) -> None:
    """Refuse a place where a fit cannot go, or where it would replace anything but a fit."""
    if not Path(path).resolve().parent.is_dir():
        raise DsepError(f"Cannot write {path}: there is no such folder. Check the path.")
    if Path(path).exists():
        try:
            with zipfile.ZipFile(path) as archive:
                archive.getinfo("about.npy")
        except (OSError, KeyError, zipfile.BadZipFile):
            raise DsepError(f"{path} exists and is not a fit. Choose another name.") from None


def read_fit(path: FilePath) -> Posterior:
    """Open a fit, and check that its parts agree."""
    try:
        with at(path), Path(path).open("rb") as file:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise LimitError("This is larger than any fit. Is it the right file?")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                return _posterior(json.loads(arrays["about"].tobytes()), arrays)
    except DsepError:
        raise
    except OSError as error:
        raise DsepError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise DsepError(
            f"{path} is not a saved fit, or is damaged. Make one with dsep fit --output; "
            "a table of cases goes with --data."
        ) from None


def _posterior(about: Mapping[str, Any], arrays: Mapping[str, Any]) -> Posterior:
    _require(about["kind"] == KIND)
    if about["format"] != FORMAT:
        raise DsepError(
            f"The fit has format {about['format']}, and this dsep reads format {FORMAT}. "
            "Upgrade dsep."
        )
    model = Study.parse(about["model"]).model
    patterns, counts = arrays["patterns"].astype(np.int16), arrays["counts"].astype(np.int64)
    sizes = [model.variables[name].size for name in about["observed"]]
    _require(patterns.shape == (len(counts), len(sizes)) and (counts >= 0).all())
    _require(((patterns >= UNSEEN) & (patterns < sizes)).all())
    cases = Cases(tuple(about["observed"]), patterns, counts, tuple(about["notes"]))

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
    draws = Draws(model, count, shares, ess)
    return Posterior(model, cases, draws, chains, rhat, ess, int(about["seed"]), effort)


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("The parts of the fit do not agree.")


def arviz_arguments(posterior: Posterior) -> dict[str, Any]:
    """Each node's draws as [chain, draw, type of each earlier node..., type], with labels."""
    model = posterior.model
    arrays, dims, coords = {}, {}, {}
    for name, shares in posterior.draws.shares.items():
        node, variable = model.nodes[name], f"lambda_{name}"
        if isinstance(node.beliefs, NoisyOr):
            shares, dims[variable] = shares[..., 1], [f"cause_of_{name}"]
            coords[f"cause_of_{name}"] = ["(leak)", *node.parents]
        else:
            dims[variable] = [f"theta_{each}" for each in (*node.earlier, name)]
            coords[f"theta_{name}"] = _labels(model, name)
        arrays[variable] = shares.reshape(posterior.chains, -1, *shares.shape[1:])
    return {"data": {"posterior": arrays}, "dims": dims, "coords": coords}


def _labels(model: Model, name: str) -> list[str]:
    node = model.nodes[name]
    return list(map(node.signature.label, node.listed().types.responses))
