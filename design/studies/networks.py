"""A Bayesian network's file as a model: its graph, and each node's values and chances."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dsep.design.studies.theories import overlaid
from dsep.files import FilePath
from dsep.formats import NodeTable, read_network
from dsep.graph import Graph


def network_model(path: FilePath, keys: Mapping[str, Any]) -> tuple[Graph, dict[str, Any]]:
    """The graph of a network, and the keys of its model, with the study's own `keys` over them."""
    network = read_network(path)
    own = overlaid({}, keys)["nodes"]
    values = {
        name: _in_order(table.values, own.get(name, {}).get("values"))
        for name, table in network.tables.items()
    }
    nodes = {}
    for name, table in network.tables.items():
        parents = _in_order(table.parents, own.get(name, {}).get("parents"))
        chances = _chances(network.tables, [*parents[::-1], name], values)
        nodes[name] = {"values": values[name], "parents": parents or None, "chances": chances}
        if parents and len(table.values) > 2:  # nothing says that the file's order means anything
            nodes[name]["coupling"] = "unknown"
    return network.graph, overlaid({"nodes": nodes}, keys)


def _in_order(names: Sequence[str], stated: Sequence[object] | None) -> list[str]:
    """The file's names, in the study's order if that lists the same ones."""
    wanted = list(map(str, stated or ()))
    return wanted if sorted(wanted) == sorted(names) else list(names)


def _chances(
    tables: Mapping[str, NodeTable], axes: Sequence[str], values: Mapping[str, Sequence[str]]
) -> Any:
    """The table of the last of `axes`: a row for each setting of the others, or its one row."""
    table = tables[axes[-1]]
    cube = np.transpose(table.chances, [(*table.parents, axes[-1]).index(name) for name in axes])
    cube = cube[np.ix_(*([*map(tables[name].values.index, values[name])] for name in axes))]
    return (cube.reshape(-1, len(table.values)) if table.parents else cube).tolist()
