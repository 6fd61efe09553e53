"""What sources report, as variables of the network: each a child of what it is about."""

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.worlds import Worlds
from dsep.design.model.clues import Clue, Informant
from dsep.design.model.network import Slot, variables_in


class Reports:
    """Builds a report's variable only where something else depends on it."""

    def __init__(self, worlds: Worlds) -> None:
        self.worlds, self.network = worlds, worlds.network
        self._contents: dict[str, int] = {}
        self._reliable: dict[str, int] = {}

    def content(self, clue: Clue) -> int:
        """The variable for what the clue's source would say, if it could be found."""
        if clue.source is None:
            return self.worlds.real[clue.name]
        if clue.name not in self._contents:
            slot, table = self._truth(clue)
            scope = variables_in([slot])
            if clue.informant is not None:
                table = clue.informant.either(table)
                scope.insert(0, self._reliability(clue.informant))
            self._contents[clue.name] = self._child(clue, scope, table)
        return self._contents[clue.name]

    def finding(self, clue: Clue) -> int:
        """The variable for what a search turns up."""
        slot = self.content(clue)
        if clue.source is None or clue.source.availability == 1:
            return slot
        return self._child(clue, [slot], clue.source.turned_up)

    def reading(self, clue: Clue) -> tuple[Slot, Floats | None]:
        """A slot, and the chance of each finding at each of its levels; None if they are the same.

        This serves one clue at a time, and adds nothing to the network for a report that no other
        is tied to. So a hundred items on thirty nodes cost little more than the nodes do.
        """
        if clue.source is None:
            return self.worlds.real[clue.name], None
        slot, rates = self._truth(clue)
        informant = clue.informant
        if clue.name in self._contents or (informant and informant.name in self._reliable):
            return self.content(clue), clue.source.turned_up
        if informant is not None:
            rates = np.tensordot(informant.chances, informant.either(rates), 1)
        return slot, clue.source.searched(rates)

    def _truth(self, clue: Clue) -> tuple[Slot, Floats]:
        """The slot of what a clue is about, and its source's rates at each level of that slot."""
        assert clue.source is not None
        if isinstance(clue.about, Clue):
            return self.content(clue.about), clue.source.rates
        slot, numbers = self.worlds.quantity(clue.about)
        return slot, clue.source.rates[[clue.source.truths.index(n) for n in numbers.tolist()]]

    def _reliability(self, informant: Informant) -> int:
        if informant.name not in self._reliable:
            variable = self._reliable[informant.name] = self.network.variable(informant.name, 2)
            self.network.weigh(variable, informant.chances)
        return self._reliable[informant.name]

    def _child(self, clue: Clue, scope: list[int], table: Floats) -> int:
        child = self.network.variable(clue.name, table.shape[-1])
        shape = [self.network.sizes[variable] for variable in (*scope, child)]
        self.network.add((*scope, child), lambda _: table.reshape(*shape, 1))
        return child
