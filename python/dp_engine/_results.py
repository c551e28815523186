"""What the questions give, and the one exception that is not Python's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


class RangeError(OverflowError, ValueError):
    """A float64 cannot hold a value, or would round a whole one."""


@dataclass(slots=True)
class Solution:
    """One solution of a model.

    Attributes
    ----------
    value : float
        The sum of its weights.
    path : ndarray of int64, or list
        What it visits. Each model says in which form.
    choices : ndarray of int64, or None
        For `shifts` and `lattice`, the index in `offsets` of each move.
    """

    value: float
    path: Any
    choices: NDArray[np.int64] | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Solution):
            return NotImplemented
        return (self.value, _listed(self.path), _listed(self.choices)) == (
            other.value,
            _listed(other.path),
            _listed(other.choices),
        )


@dataclass(frozen=True, slots=True, eq=False)
class Plan:
    """The solution of a control problem.

    Attributes
    ----------
    value : ndarray of float64
        The value of every state at the first stage. It is infinitely bad where a forbidden end
        cannot be avoided.
    policy : ndarray of int64
        The index of the first best action for every state, with a leading axis for the stages if
        there is a horizon.
    """

    value: NDArray[np.float64]
    policy: NDArray[np.int64]


def _listed(numbers: Any) -> Any:
    return numbers.tolist() if isinstance(numbers, np.ndarray) else numbers
