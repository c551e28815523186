"""Stochastic control: its two models, and the one question that they answer."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import ABSENT, describe, flag, integers, matrix, natural, real, weights
from ._limits import limits
from ._notebook import frame
from ._results import Plan


class ControlModel:
    """A problem of control, from `mdp` or `control`.

    Attributes
    ----------
    name : str
        The function that made it.
    minimize : bool
        Whether the rewards are costs.
    sizes : dict
        The lengths that the arguments broadcast to, by their letters.
    """

    def __init__(self, name: str, arguments: dict[str, Any], minimize: bool) -> None:
        """Check the shapes."""
        self.name = name
        self.minimize = flag("minimize", minimize)
        self._arguments = arguments
        self._states, sizes = _native.control_sizes(self)
        self.sizes = dict(sizes)

    def solve(
        self,
        *,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Plan:
        """Find the value of every state, and a best action for it at every stage.

        It takes the limits that a `Model` does, but runs on one thread.

        Returns
        -------
        Plan

        Raises
        ------
        ValueError
            For a NaN, a row of probabilities that does not add up to 1, or a state with no action.
        """
        horizon = self._arguments["horizon"]
        shape = self._states if horizon is None else [horizon, *self._states]
        needed = 8 * (math.prod(shape) + math.prod(self._states))
        allowed = limits(threads, memory_limit, time_limit).less(needed, "the policy")
        plan = Plan(np.zeros(self._states), np.zeros(shape, np.int64))
        _native.solve(self, allowed, plan.value, plan.policy)
        return plan

    def __repr__(self) -> str:
        sizes = " ".join(f"{letter}={size}" for letter, size in self.sizes.items())
        schedule = [f"{name}={self._arguments[name]}" for name in ("horizon", "discount")]
        words = [sizes, *describe(self._arguments), *schedule, f"minimize={self.minimize}"]
        return f"<dp_engine.{self.name} {', '.join(words)}>"

    def _repr_html_(self) -> str | None:
        return frame(repr(self), lambda allowed: _native.control_page(self, allowed))


def mdp(
    reward: ArrayLike,
    transition: ArrayLike | Any,
    *,
    discount: float = 1.0,
    horizon: int | None = None,
    terminal: ArrayLike = ABSENT,
    tolerance: float = 1e-9,
    minimize: bool = False,
) -> ControlModel:
    """State a Markov decision process with S states and A actions.

    Its plan has a `value` of shape (S,), and a `policy` of (S,) or (T, S).

    Parameters
    ----------
    reward : array_like, shape (S, A)
        An infinitely bad reward rules its action out, whose probabilities are then not read.
    transition : array_like, shape (S, A, S), or a SciPy sparse matrix of (S·A, S)
        The probabilities of the next state. Each row adds up to 1 within 1e-9, or as float32
        within 1e-5.
    discount : float
        What a reward is worth one stage later. Without a horizon it must be under 1.
    horizon : int, optional
        The number of stages T. By default the problem goes on for ever.
    terminal : array_like, shape (S,)
        The reward for each state at the horizon, if any. An infinitely bad one forbids that end.
    tolerance : float
        Without a horizon, the most by which a value may be wrong, relative to the largest.
    minimize : bool
        Whether the rewards are costs.

    Examples
    --------
    A machine works or is broken. Running it pays 5 but may break it, and a repair costs 2.

    >>> reward, transition = [[5, -2], [0, -2]], [[[0.8, 0.2], [1, 0]], [[0, 1], [1, 0]]]
    >>> mdp(reward, transition, discount=0.9).solve().policy
    array([0, 1])
    """
    arguments = {
        "reward": weights("reward", reward),
        "transition": matrix("transition", transition),
        **_schedule(discount, horizon, terminal, tolerance),
    }
    return ControlModel("mdp", arguments, minimize)


def control(
    offsets: ArrayLike,
    reward: ArrayLike,
    *,
    levels: int,
    noise: ArrayLike | None = None,
    exogenous: ArrayLike | None = None,
    discount: float = 1.0,
    horizon: int | None = None,
    terminal: ArrayLike = ABSENT,
    tolerance: float = 1e-9,
    minimize: bool = False,
) -> ControlModel:
    """State the control of a level, such as a stock or a charge, under K outside conditions.

    A state is (k, level). An action pays its reward, and moves the level by its offset if that
    stays within range. Then the level moves by `noise`, and k by `exogenous`. Its plan has a
    `value` of shape (K, levels), and a `policy` of (K, levels) or (T, K, levels).

    Parameters
    ----------
    offsets : array_like of int, shape (A,)
        What each action adds to the level.
    reward : array_like, shape (T, K, A, levels)
        T is absent without a horizon. An infinitely bad reward rules its action out.
    levels : int
        The number of levels.
    noise : array_like, shape (levels, levels), optional
        The probabilities of going from each level to each.
    exogenous : array_like, shape (K, K), optional
        The same for the condition. It gives K, which is otherwise 1.
    discount, horizon, tolerance, minimize
        As for `mdp`.
    terminal : array_like, shape (K, levels)
        The reward for each state at the horizon. An infinitely bad one forbids that end.

    Examples
    --------
    A store for one unit, which can sell, wait or buy at three prices:

    >>> reward = -np.outer([2, 1, 5], [-1, 0, 1])[:, None, :, None]
    >>> control([-1, 0, 1], reward, levels=2, horizon=3).solve().value
    array([[4., 6.]])
    """
    moves = integers("offsets", offsets)
    if moves is None or moves.ndim != 1:
        raise ValueError("offsets must have the shape (A,)")
    arguments = {
        "offsets": moves,
        "reward": weights("reward", reward),
        "levels": natural("levels", levels, least=1),
        "noise": None if noise is None else weights("noise", noise),
        "exogenous": None if exogenous is None else weights("exogenous", exogenous),
        **_schedule(discount, horizon, terminal, tolerance),
    }
    return ControlModel("control", arguments, minimize)


def _schedule(
    discount: float, horizon: int | None, terminal: ArrayLike, tolerance: float
) -> dict[str, Any]:
    return {
        "discount": real("discount", discount),
        "horizon": None if horizon is None else natural("horizon", horizon),
        "terminal": weights("terminal", terminal),
        "tolerance": real("tolerance", tolerance),
    }
