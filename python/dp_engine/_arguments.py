"""Turns what a caller gives into what the extension module takes."""

import operator
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._results import RangeError

_READ_IN_PLACE = frozenset(np.dtype(code) for code in "f8 f4 i8 i4 i2 i1 u8 u4 u2 u1".split())  # noqa: SIM905
_MOST_AXES = 4


class _Absent(int):
    """A 0 that the caller has not given, and so gets no gradient for."""


ABSENT = _Absent(0)


class Sparse(NamedTuple):
    """The entries of a SciPy sparse matrix, each once."""

    shape: tuple[int, int]
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    entries: NDArray[Any]
    #: The class of the matrix that was given.
    kind: Any

    def holding(self, entries: NDArray[Any]) -> Any:
        """Make a matrix like the one that was given, with other entries."""
        sparse = sys.modules["scipy.sparse"]
        return self.kind(sparse.coo_matrix((entries, (self.rows, self.columns)), self.shape))


def weights(name: str, given: Any) -> NDArray[Any] | None:
    """Give an argument as an array, which is the argument itself wherever that can be read."""
    if given is ABSENT:
        return None
    array = given if type(given) is np.ndarray else _converted(name, given)
    if array.ndim > _MOST_AXES:
        raise ValueError(f"{name} has the shape {array.shape}, which is too many axes")
    if array.dtype in _READ_IN_PLACE and array.flags.aligned:
        return array
    if array.dtype.kind == "b":
        advice = "mask.sum(-1)" if name == "lengths" else "0 where it allows a move, and else -inf"
        raise TypeError(f"{name} is boolean; for a mask, give {advice}")
    if array.dtype.kind == "O" and array.size and all(type(own) is int for own in array.flat):
        raise RangeError(f"{name} has an integer that does not fit 64 bits")
    if array.dtype.kind not in "fiu":
        held = type(given).__name__ if array.ndim == 0 else array.dtype
        raise TypeError(f"{name} must hold real numbers, not {held}")
    native = array.dtype.newbyteorder("=")
    return array.astype(native if native in _READ_IN_PLACE else np.float64)


def matrix(name: str, given: Any) -> NDArray[Any] | Sparse | None:
    """Give an argument as `weights` does, unless it is a sparse matrix."""
    if not hasattr(given, "tocoo"):
        return weights(name, given)
    listed = given.tocoo(copy=True)
    if len(listed.shape) != 2:
        raise ValueError(f"{name} has the shape {listed.shape}, but a sparse one needs two axes")
    listed.sum_duplicates()
    rows, columns = (own.astype(np.int64) for own in (listed.row, listed.col))
    entries = weights(name, listed.data)
    assert entries is not None
    return Sparse(listed.shape, rows, columns, entries, type(given))


def integers(name: str, given: Any) -> NDArray[np.int64] | None:
    """Copy an argument that must be whole, such as offsets or lengths."""
    array = None if given is None else weights(name, given)
    if array is None:
        return None
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int64, order="C")
    if array.dtype.kind != "i" and not np.array_equal(whole, array):
        raise ValueError(f"{name} must hold whole numbers that fit 64 bits")
    return whole


def natural(name: str, given: Any, least: int = 0) -> int:
    """Check a count. One that no machine could reach stands for all greater ones."""
    try:
        number = operator.index(given)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(given).__name__}") from None
    if number < least:
        raise ValueError(f"{name} is {number}, but must be at least {least}")
    return min(number, sys.maxsize)


def real(name: str, given: Any) -> float:
    """Check a number."""
    if not hasattr(given, "__float__") or np.ndim(given) > 0:
        raise TypeError(f"{name} must be a number, not {type(given).__name__}")
    return float(given)


def flag(name: str, given: Any) -> bool:
    """Check a switch."""
    if not isinstance(given, int | np.bool_ | np.integer):
        raise TypeError(f"{name} must be True or False, not {given!r}")
    return bool(given)


def describe(arguments: dict[str, Any]) -> list[str]:
    """Put the arguments that were given in words, each array as its shape."""
    words = []
    for name, argument in arguments.items():
        if isinstance(argument, Sparse):
            words.append(f"{name}=sparse{argument.shape}")
        elif isinstance(argument, np.ndarray):
            words.append(f"{name}={argument.dtype}{argument.shape}")
    return words


def _converted(name: str, given: Any) -> NDArray[Any]:
    if isinstance(given, np.ndarray) and hasattr(given, "filled"):
        raise TypeError(f"{name} is a masked array; fill it, with -np.inf to rule moves out")
    try:
        return np.asarray(given)
    except ValueError as error:
        raise ValueError(f"{name} is no array: {error}") from None
