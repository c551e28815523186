"""The functions that state a model."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence, Sized
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import ABSENT, integers, matrix, natural, weights
from ._model import ArrayModel, Model

Region = Literal["corner", "edges", "anywhere"]
State = TypeVar("State", bound=Hashable)


def chain(
    emission: ArrayLike,
    transition: ArrayLike | Any,
    *,
    start: ArrayLike = ABSENT,
    finish: ArrayLike = ABSENT,
    lengths: ArrayLike | None = None,
    minimize: bool = False,
) -> ArrayModel:
    """State a chain: one of K states at each of T times, as in an HMM or a CRF.

    A path is the states, of shape (T,).

    Parameters
    ----------
    emission : array_like, shape (B, T, K)
        The weight of each state at each time. It gives T and K.
    transition : array_like, shape (B, T−1, K, K), or a SciPy sparse matrix of (K, K)
        From × to. A pair that a sparse matrix does not store is no move.
    start, finish : array_like, shape (B, K)
        The weights of the first state and of the last.
    lengths : array_like of int, shape (B,), optional
        Each instance's own T.
    minimize : bool
        Whether the best value is the least.

    Examples
    --------
    >>> chain([[2, 0], [0, 1], [0, 3]], [[1, 0], [0, 1]]).witness()
    Solution(value=7.0, path=array([0, 1, 1]), choices=None)
    """
    arguments = {
        "emission": weights("emission", emission),
        "transition": matrix("transition", transition),
        "start": weights("start", start),
        "finish": weights("finish", finish),
        "lengths": integers("lengths", lengths),
    }
    axes = {"emission": 2, "transition": 3, "start": 1, "finish": 1, "lengths": 0}
    return ArrayModel("chain", arguments, minimize, axes)


def shifts(
    offsets: ArrayLike,
    weight: ArrayLike = ABSENT,
    arrival: ArrayLike = ABSENT,
    *,
    start: ArrayLike = ABSENT,
    finish: ArrayLike = ABSENT,
    lengths: ArrayLike | None = None,
    minimize: bool = False,
) -> ArrayModel:
    """State a walk: a start among S states, and T moves that each add one of A offsets.

    A move must stay within the states. A path is the states, of shape (T+1,), and `choices` holds
    each move's index in `offsets`.

    Parameters
    ----------
    offsets : array_like of int, shape (A,) or (T, A)
        What each move adds to the state.
    weight : array_like, shape (B, T, A, S)
        The weight of a move, by the state that it leaves.
    arrival : array_like, shape (B, T, S)
        The weight of the state that a move reaches.
    start, finish : array_like, shape (B, S)
        The weights of the first state and of the last.
    lengths : array_like of int, shape (B,), optional
        Each instance's own T.
    minimize : bool
        Whether the best value is the least.

    Examples
    --------
    A knapsack with room for 5. A state is the room that is used, and each item is left or packed.

    >>> offsets, worth = [[0, 2], [0, 3], [0, 4]], [[[0], [30]], [[0], [40]], [[0], [60]]]
    >>> shifts(offsets, worth, start=[0] + [-np.inf] * 5).witness().choices
    array([1, 1, 0])
    """
    arguments = {
        "offsets": _offsets(offsets),
        "weight": weights("weight", weight),
        "arrival": weights("arrival", arrival),
        "start": weights("start", start),
        "finish": weights("finish", finish),
        "lengths": integers("lengths", lengths),
    }
    axes = {"weight": 3, "arrival": 2, "start": 1, "finish": 1, "lengths": 0}
    return ArrayModel("shifts", arguments, minimize, axes)


def lattice(
    offsets: ArrayLike,
    weight: ArrayLike = ABSENT,
    arrival: ArrayLike = ABSENT,
    *,
    band: int | None = None,
    lengths: ArrayLike | None = None,
    kinds: Sequence[tuple[int | Sequence[int], int]] | None = None,
    starts: Region = "corner",
    ends: Region = "corner",
    end_kinds: Sequence[int] | None = None,
    arrival_kinds: Sequence[int] | None = None,
    minimize: bool = False,
) -> ArrayModel:
    """State a path through a table of N × M cells, as in time warping or an alignment.

    A path is the cells, of shape (cells, 2), and `choices` holds each step's index in `offsets`.

    Parameters
    ----------
    offsets : array_like of int, shape (A, 2)
        How far each step goes on each axis: from 0 to 255, and not 0 on both.
    weight : array_like, shape (B, A, N, M)
        The weight of a step, by the cell that it reaches.
    arrival : array_like, shape (B, N, M)
        The weight of every cell that is visited, the first too.
    band : int, optional
        Keeps the cells with min(0, N − M) − band ≤ i − j ≤ max(0, N − M) + band. The weights of
        other cells are never read.
    lengths : array_like of int, shape (B, 2), optional
        Each instance's own N and M.
    kinds : sequence of pairs, optional
        A path may remember a kind, from 0 to 30, such as being in a gap. It starts in kind 0. Each
        step has a pair: the kind or the kinds that it can leave, and the kind that it reaches.
    starts, ends : {"corner", "edges", "anywhere"}
        A path starts at (0, 0), in the first row or column, or at any cell. It ends at
        (N−1, M−1), in the last row or column, or at any cell.
    end_kinds : sequence of int, optional
        The kinds in which a path may end, if not all.
    arrival_kinds : sequence of int, optional
        The kinds in which a cell has its `arrival`, if not all.
    minimize : bool
        Whether the best value is the least.

    Examples
    --------
    Dynamic time warping:

    >>> cost = np.subtract.outer([0, 1, 3], [0, 3]) ** 2
    >>> lattice([(1, 1), (1, 0), (0, 1)], arrival=cost, minimize=True).witness().path.tolist()
    [[0, 0], [1, 0], [2, 1]]

    A local alignment with affine gaps. Kind 0 pairs two letters, and kinds 1 and 2 are gaps.

    >>> score = np.where(np.equal.outer(list("TTACGGGTCA"), list("CACGTCT")), 4, -3)
    >>> lattice(
    ...     offsets=[(1, 1), (1, 0), (1, 0), (0, 1), (0, 1)],
    ...     kinds=[((0, 1, 2), 0), (0, 1), (1, 1), (0, 2), (2, 2)],
    ...     weight=np.array([0, -5, -1, -5, -1])[:, None, None],
    ...     arrival=score, arrival_kinds=[0], starts="anywhere", ends="anywhere", end_kinds=[0],
    ... ).best()
    np.float64(14.0)
    """
    steps = _offsets(offsets)
    if steps.ndim != 2 or steps.shape[1] != 2 or (steps < 0).any():
        raise ValueError("offsets must be a list of pairs that are not negative")
    arguments = {
        "offsets": steps.tolist(),
        "kinds": [([0], 0)] * len(steps) if kinds is None else _step_kinds(kinds, len(steps)),
        "weight": weights("weight", weight),
        "arrival": weights("arrival", arrival),
        "band": None if band is None else natural("band", band),
        "lengths": integers("lengths", lengths),
        "starts": str(starts),
        "ends": str(ends),
        "end_kinds": None if end_kinds is None else _kinds("end_kinds", end_kinds),
        "arrival_kinds": None if arrival_kinds is None else _kinds("arrival_kinds", arrival_kinds),
    }
    return ArrayModel("lattice", arguments, minimize, {"weight": 3, "arrival": 2, "lengths": 1})


def spans(
    leaf: ArrayLike,
    rule: ArrayLike,
    *,
    span: ArrayLike = ABSENT,
    root: ArrayLike = ABSENT,
    lengths: ArrayLike | None = None,
    minimize: bool = False,
) -> ArrayModel:
    """State a binary tree over N elements, with one of R symbols at each node.

    A path has a row for each node, in preorder: its first element, its last, and its symbol.

    Parameters
    ----------
    leaf : array_like, shape (B, N, R)
        The weight of each element as each symbol. It gives N and R.
    rule : array_like, shape (B, R, R, R)
        Parent × left × right.
    span : array_like, shape (B, N, N, R)
        First × last × symbol, for every node. Only those with first ≤ last are read.
    root : array_like, shape (B, R)
        The weight of the symbol of the whole sequence.
    lengths : array_like of int, shape (B,), optional
        Each instance's own N.
    minimize : bool
        Whether the best value is the least.

    Examples
    --------
    >>> spans(np.zeros((5, 1)), 0).count()  # a Catalan number
    14
    """
    arguments = {
        "leaf": weights("leaf", leaf),
        "rule": weights("rule", rule),
        "span": weights("span", span),
        "root": weights("root", root),
        "lengths": integers("lengths", lengths),
    }
    axes = {"leaf": 2, "rule": 3, "span": 3, "root": 1, "lengths": 0}
    return ArrayModel("spans", arguments, minimize, axes)


def segments(
    weight: ArrayLike,
    *,
    pieces: int | None = None,
    lengths: ArrayLike | None = None,
    minimize: bool = False,
) -> ArrayModel:
    """State the pieces that cover a sequence of N elements, each with at most L of them.

    A path has a row for each piece: its start and its stop.

    Parameters
    ----------
    weight : array_like, shape (B, N, L)
        The weight of the piece that starts at i and has l + 1 elements. It gives N and L. That of
        a piece which would pass the end is never read.
    pieces : int, optional
        The number of pieces. By default there are any number.
    lengths : array_like of int, shape (B,), optional
        Each instance's own N.
    minimize : bool
        Whether the best value is the least.

    Examples
    --------
    >>> segments([[1, 5], [1, 1], [1, 0]]).witness().path.tolist()
    [[0, 2], [2, 3]]
    """
    arguments = {
        "weight": weights("weight", weight),
        "pieces": None if pieces is None else natural("pieces", pieces),
        "lengths": integers("lengths", lengths),
    }
    return ArrayModel("segments", arguments, minimize, {"weight": 2, "lengths": 0})


def recurrence(
    start: State, moves: Callable[[State], Iterable[Sequence[Any]]], *, minimize: bool = False
) -> Model:
    """State any recurrence without cycles, as a function.

    A solution of a state is one of its moves, and a solution of each child of that move. A state
    without moves has no solution. A path is a list of states, in preorder.

    Each question calls `moves` once for every state that the start reaches, at any depth, and
    keeps all the moves. An exception from `moves` is passed on as it is.

    Parameters
    ----------
    start : hashable
        The state to solve.
    moves : callable
        Gets a state, and yields or returns its moves, each as ``(weight, *children)``. A move
        without children ends.
    minimize : bool
        Whether the best value is the least.

    Examples
    --------
    >>> def pay(owed):
    ...     return [(0,)] if owed == 0 else [(1, owed - c) for c in (1, 3, 4) if c <= owed]
    >>> recurrence(6, pay, minimize=True).witness().path
    [6, 3, 0]
    """
    if not callable(moves):
        raise TypeError(f"moves must be a function, not {type(moves).__name__}")
    return Model("recurrence", {"start": start, "moves": moves}, minimize)


def _offsets(given: ArrayLike) -> Any:
    offsets = integers("offsets", given)
    if offsets is None:
        raise TypeError("offsets must hold whole numbers, not None")
    return offsets


def _kinds(name: str, given: Any) -> list[int]:
    return [natural(name, kind) for kind in (given if np.iterable(given) else [given])]


def _step_kinds(given: Sequence[Any], steps: int) -> list[tuple[list[int], int]]:
    if len(given) != steps or not all(isinstance(pair, Sized) and len(pair) == 2 for pair in given):
        raise ValueError(f"kinds needs a pair (from, to) for each of the {steps} offsets")
    return [(_kinds("kinds", sources), natural("kinds", target)) for sources, target in given]
