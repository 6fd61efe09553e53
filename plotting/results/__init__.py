"""Figures of the results of `dsep.design`. `plot` loads each module when it is first needed."""
