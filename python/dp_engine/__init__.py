"""Dynamic programming over NumPy arrays.

State a model by its weights, and ask it anything: the best value, a best solution, the k best,
samples, the number of solutions, a soft best value and its gradient.

>>> import dp_engine as dp
>>> model = dp.chain([[2, 0], [0, 1], [0, 3]], [[0.5, 0], [0, 0.5]])
>>> model.witness().path
array([0, 1, 1])
>>> model.count()
8

The value of a solution is the sum of its weights. The best is the greatest, or the least with
``minimize=True``. An infinitely bad weight is no move. Arguments broadcast as in NumPy, and a
leading axis B makes a batch.

============  ==================================================================
`chain`       a state for each time: hidden Markov models, random fields
`shifts`      a walk along a line by given offsets: CTC, a knapsack, a battery
`lattice`     a path through a table: time warping, alignment
`spans`       a binary tree: parsing
`segments`    pieces that cover a sequence: change points
`recurrence`  any other recurrence, as a Python function
`mdp`         a Markov decision process
`control`     a stock or a charge under chance
============  ==================================================================
"""

from ._control import ControlModel, control, mdp
from ._model import ArrayModel, Model
from ._models import chain, lattice, recurrence, segments, shifts, spans
from ._native import VERSION
from ._results import Plan, RangeError, Solution

__version__ = VERSION

__all__ = [
    "ArrayModel",
    "ControlModel",
    "Model",
    "Plan",
    "RangeError",
    "Solution",
    "chain",
    "control",
    "lattice",
    "mdp",
    "recurrence",
    "segments",
    "shifts",
    "spans",
]
