"""The sizes past which input is refused, before the time or the memory is taken.

`docs/limits.md` states them for users. A size that only chooses between two methods stays beside
those methods.
"""

# Queries

MAX_VALUES = 255
"""The most values of one node: a level is held in one byte."""

MAX_QUERY_LENGTH = 200_000
"""The most characters in one statement."""

MAX_NESTING = 40
"""How deep its brackets may go."""

MAX_EXPANSION = 50_000
"""The most terms that wildcards and named queries may expand to."""

MAX_NODE_COPIES = 500_000
"""The most copies of nodes, over all the worlds of a query."""

MAX_QUERY_VALUES = 2**20
"""The most pairs of values that one operator may combine."""

# Models

MAX_THEORIES = 5000
"""The most rival theories in one study."""

MAX_REPEATS = 100
"""The longest run of items that are each about the next."""

MAX_SETTINGS = 2**20
"""The most settings for which a type is spelled out: twenty two-valued parents."""

MAX_LISTED_TYPES = 2**20
"""The most types that are ever listed for one node."""

MAX_LISTED_DIGITS = 2**27
"""The most types times settings that are ever listed for one node."""

MAX_SPELLED_CAUSES = 10
"""The most strengths whose types are listed on request."""

MAX_CARRIED_TYPES = 1024
"""The most types that are written out to carry a node's stated beliefs over to a new parent."""

MAX_SIGNED_PARENTS = 16
"""The most signed parents of one node."""

MAX_COUNTING_STEPS = 2**29
"""The most steps taken to count the types that obey a node's signs."""

MAX_TRANSITIONS = 2**17
"""The largest table by which a node of equal shares is counted across worlds."""

MAX_TALLIES = 2**21
"""The most pairs of partial counts that are multiplied at once for such a node."""

MAX_ESTIMATED_CELLS = 2**21
"""The largest table of a node with too many signed parents to count its types."""

MAX_DOUBTED_SHARES = 2**26
"""The most shares that are held at once for one node, over all its graphs and draws."""

MAX_DOUBTS_WITH_SHARES = 10
"""The most doubtful arrows into a wide node that has named shares."""

# Inference

MAX_PASS_CELLS = 2**25
"""The most numbers that all the tables of one pass may hold together: 270 MB."""

MAX_SHARES = 2**27
"""The most numbers that one set of draws may hold: 1 GB."""

MAX_SIMULATED_VALUES = 2**28
"""The most simulated cases, times columns."""

MAX_TRIES_PER_CASE = 1000
"""The most cases that are drawn for each one that is selected."""

# Rankings and plans

MAX_SETS = 2**19
"""The most sets of clues that are ever listed."""

MAX_FINDINGS = 2**22
"""The most findings that the sets of one ranking may have in all."""

MAX_ROBUSTNESS_WORK = 2**25
"""The most draws times the work of each: passes of the engine times nodes, and findings / 100."""

MAX_EXACT_STATES = 3**15
"""The most evidence states that are solved exactly: fifteen two-outcome clues, with no budget."""

MAX_LATTICE_CELLS = 2**27
"""The most states times values of the query."""

MAX_PLAN_ENDS = 2**20
"""The most joint findings of one set, and so the most ways in which a plan can end."""

MAX_TABULATING_WORK = 200_000
"""The most passes of the engine times the size of the study, where no one table has every clue."""

MAX_LISTED_EVIDENCE_STATES = 3**12
"""The most states of the evidence that are listed one by one."""

# Tables that are shown or exported

MAX_CAUSAL_TYPES = 2**17
"""The most causal types that are listed."""

MAX_TYPED_NODES = 100
"""The most nodes for which they are."""

MAX_MATRIX_CELLS = 2**22
"""The most data types, times causal types, in an ambiguities matrix."""

MAX_TABLED_SETTINGS = 2**16
"""The most rows in a node's table of chances."""

MAX_EXPORTED_CELLS = 2**24
"""The most numbers in one table of an exported network."""

# Files

MAX_DATA_BYTES = 10**9
"""The size of a data file."""

MAX_UNPACKED_BYTES = 2 * 10**8
"""The size of a workbook, once it is unpacked."""

MAX_LINE_LENGTH = 10**6
"""The most characters in a line of a data file."""

MAX_ROWS_READ = 10**7
"""The most rows that are read."""

MAX_CELLS_READ = 2**27
"""The most cells that are read, counting only the columns that are used."""

MAX_CASES = 10**15
"""The most cases that a column of counts may add up to."""

MAX_FIT_BYTES = 16 * MAX_SHARES
"""The size of a saved fit, once it is unpacked."""

# Checks and case selection

MAX_TESTED_STATEMENTS = 5_000
"""The most independencies that are tested at once."""

MAX_PERMUTED_CASES = 10**9 - 1
"""The most cases in a test of independence: all that NumPy's hypergeometric sampler takes."""

MAX_REPLICATES = 100_000
"""The most replicates of the data."""

MAX_REPLICATED_VALUES = 2**31
"""The most replicates times cases times nodes, where cases are drawn one by one."""

MAX_CORRELATED_COLUMNS = 100
"""The most columns whose correlations are all checked."""

MAX_OWN_STATISTIC_CELLS = 2**30
"""The most cells, over all replicates, that are laid out case by case for a user's function."""

MAX_CORNER_SYSTEMS = 400_000
"""The most sets of constraints that are solved for one node's corners: ten separate ranges."""

MAX_SWEPT_FIGURES = 2**24
"""The most points of a sweep, times one more than the number of findings."""

MAX_RESTATED_POINTS = 2**14
"""The most points of a sweep at which the study has to be stated anew."""

MAX_ADDED_SHARES = 2_000
"""The most shares that a relaxation may add, if it is to be fitted unasked."""

MAX_NEW_CASE_CELLS = 2**24
"""The most findings, times draws, that a new case may have."""

MAX_VISIT_FINDINGS = 64
"""The most ways that one visit may turn out: six clues with two values."""

MAX_CASES_WEIGHED = 10**6
"""The most cases in one option for further research."""

# Reports

MAX_TIPPED_NUMBERS = 300
"""The most stated numbers whose tipping points a report looks for."""
