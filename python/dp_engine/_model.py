"""A model, and the questions that it answers."""

from __future__ import annotations

import math
import mmap
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Sparse, describe, flag, natural, real
from ._limits import limits
from ._notebook import frame


class Model:
    """A problem that has solutions, or a batch of them. Its methods are its questions.

    With a batch, a number becomes an array, and a solution or a list becomes a list of them. Each
    question is a run of its own, and takes these limits for the whole batch:

    threads : int, optional
        By default ``RAYON_NUM_THREADS`` if that is set, or else 0, which is one for each core. No
        result depends on it.
    memory_limit : int, optional
        The bytes for tables and results, by default 4 GiB. Past it comes a `MemoryError`.
    time_limit : float, optional
        The seconds after which a `TimeoutError` comes.

    A question raises `ValueError` for a weight that is NaN or infinitely good, and `RangeError`
    for a value that a float64 cannot hold. Other Python threads run meanwhile, and Ctrl-C stops it.

    Attributes
    ----------
    name : str
        The function that made it.
    minimize : bool
        Whether the best value is the least.
    batch : int or None
        The number of instances, if some argument has an axis for them.
    """

    batch: int | None = None

    def __init__(self, name: str, arguments: dict[str, Any], minimize: bool) -> None:
        """Keep the arguments. Use a function such as `chain`, which checks them."""
        self.name = name
        self.minimize = flag("minimize", minimize)
        self._arguments = arguments

    def best(
        self,
        *,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Any:
        """Find the best value.

        Returns
        -------
        float or ndarray
            It is infinitely bad if there is no solution, and exact if all weights are integers.
        """
        return self._each(_native.best(self, limits(threads, memory_limit, time_limit)))

    def witness(
        self,
        *,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Any:
        """Find a best solution.

        Returns
        -------
        Solution or None, or a list of them
            None if there is no solution.
        """
        return self._each(_native.witness(self, limits(threads, memory_limit, time_limit)))

    def top(
        self,
        k: int,
        *,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Any:
        """Find the best few solutions.

        Parameters
        ----------
        k : int
            How many.

        Returns
        -------
        list of Solution, or a list of such lists
            Best first. There are fewer than `k` if those are all.
        """
        found = _native.top(self, limits(threads, memory_limit, time_limit), natural("k", k))
        return self._each(found)

    def sample(
        self,
        n: int,
        *,
        temperature: float = 1,
        seed: int = 0,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Any:
        """Draw independent solutions.

        Parameters
        ----------
        n : int
            How many.
        temperature : float
            A solution's chance is in proportion to exp(value / temperature), or under `minimize`
            to exp(−value / temperature). At ``math.inf`` all solutions are equally likely. It must
            be positive.
        seed : int
            The same seed gives the same samples. Each instance has its own stream.

        Returns
        -------
        list of Solution, or a list of such lists
            A list is empty if there is no solution.
        """
        natural("seed", seed)
        found = _native.sample(
            self,
            limits(threads, memory_limit, time_limit),
            natural("n", n),
            real("temperature", temperature),
            int(seed) % (1 << 64),
        )
        return self._each(found)

    def count(
        self,
        *,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Any:
        """Count the solutions exactly.

        Returns
        -------
        int or ndarray
            The array holds Python's integers, which have no limit.
        """
        found = _native.count(self, limits(threads, memory_limit, time_limit))
        return self._each(np.array([int.from_bytes(own, "little") for own in found], dtype=object))

    def soft_best(
        self,
        temperature: float = 1,
        *,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> Any:
        """Find a smooth best value.

        Parameters
        ----------
        temperature : float
            At 1 the result is the log-partition function, and at 0 it is the best value.

        Returns
        -------
        float or ndarray
            T ln Σ exp(value / T) over all solutions, or −T ln Σ exp(−value / T) under `minimize`.
        """
        allowed = limits(threads, memory_limit, time_limit)
        return self._each(_native.soft_best(self, allowed, real("temperature", temperature)))

    def __repr__(self) -> str:
        return f"<dp_engine.{self.name} {', '.join(self._describe())}>"

    def _repr_html_(self) -> str | None:
        title = repr(self) if self.batch is None else f"{self!r}, instance 0"
        return frame(title, lambda allowed: _native.page(self, allowed))

    def _describe(self) -> list[str]:
        return [f"start={self._arguments['start']!r}", f"minimize={self.minimize}"]

    def _each(self, answers: Any) -> Any:
        return answers[0] if self.batch is None else answers


class ArrayModel(Model):
    """A `Model` whose weights are arrays, and so has a gradient.

    It keeps the arrays, not copies, so a question sees any change that was made to them before it.
    Indexing a batch gives some of its instances: ``model[3]``, or ``model[:100]``.

    Attributes
    ----------
    sizes : dict
        The lengths that the arguments broadcast to, by their letters.
    """

    def __init__(
        self, name: str, arguments: dict[str, Any], minimize: bool, axes: dict[str, int]
    ) -> None:
        """Check the shapes. `axes` counts those of each argument that can have a batch too."""
        super().__init__(name, arguments, minimize)
        self._axes = axes
        self.batch, sizes = _native.sizes(self)
        self.sizes = dict(sizes)

    def gradient(
        self,
        temperature: float = 1,
        *,
        wrt: Iterable[str] | None = None,
        scales: ArrayLike | None = None,
        threads: int | None = None,
        memory_limit: float | None = None,
        time_limit: float | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Find the soft best value, and the gradient of its sum over the batch.

        The derivative for a weight is how often a random solution has it. At a temperature of 0,
        it counts the weights of the `witness`. An instance without solutions adds nothing.

        Parameters
        ----------
        temperature : float
            As for `soft_best`.
        wrt : iterable of str, optional
            The arguments whose gradients are wanted. By default all weights that were given.
        scales : array_like, shape (B,), optional
            A factor for each instance in the sum.

        Returns
        -------
        value : float or ndarray
            The same as `soft_best`.
        gradients : dict
            For each argument, an array of its own shape. It is float32 for a float32 argument, and
            otherwise float64. That for a sparse matrix is a sparse matrix with the same entries.
        """
        given = [own for own in self._axes if own != "lengths" and self._arguments[own] is not None]
        names = given if wrt is None else [wrt] if isinstance(wrt, str) else list(wrt)
        for name in names:
            if name not in given:
                raise ValueError(f"wrt names {name!r}, but the weights that were given are {given}")
        arguments = {name: self._arguments[name] for name in names}
        arrays = {
            name: own.entries if isinstance(own, Sparse) else own for name, own in arguments.items()
        }
        needed = 8 * sum(math.prod(own.shape) for own in arrays.values())
        allowed = limits(threads, memory_limit, time_limit).less(needed, "the gradient")
        sums = [(name, _fresh(own.shape)) for name, own in arrays.items()]
        value = _native.gradient(
            self, allowed, real("temperature", temperature), self._scales(scales), sums
        )
        gradients: dict[str, Any] = {}
        for name, array in sums:
            own = array.astype(np.float32) if arrays[name].dtype == np.float32 else array
            argument = arguments[name]
            gradients[name] = argument.holding(own) if isinstance(argument, Sparse) else own
        return self._each(value), gradients

    def __getitem__(self, instances: int | slice) -> ArrayModel:
        if self.batch is None:
            raise TypeError("the model has no batch to index")
        if not isinstance(instances, slice | int | np.integer):
            raise TypeError("a batch takes an integer or a slice as its index")
        if not isinstance(instances, slice) and not -self.batch <= instances < self.batch:
            raise IndexError(f"a batch of {self.batch} has no instance {instances}")
        arguments = dict(self._arguments)
        for name, axes in self._axes.items():
            array = arguments[name]
            if isinstance(array, np.ndarray) and array.ndim > axes:
                if len(array) == self.batch:
                    arguments[name] = array[instances, ...]
                elif not isinstance(instances, slice):
                    arguments[name] = array[0, ...]
        return ArrayModel(self.name, arguments, self.minimize, self._axes)

    def _describe(self) -> list[str]:
        batch = {} if self.batch is None else {"B": self.batch}
        sizes = " ".join(f"{letter}={size}" for letter, size in (batch | self.sizes).items())
        return [sizes, *describe(self._arguments), f"minimize={self.minimize}"]

    def _scales(self, scales: ArrayLike | None) -> NDArray[np.float64] | None:
        if scales is None:
            return None
        array = np.array(scales, dtype=np.float64)
        if array.shape != (() if self.batch is None else (self.batch,)):
            raise ValueError(f"scales has the shape {array.shape}, but needs one for each instance")
        return array.reshape(-1)


def _fresh(shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Allocate a gradient.

    NumPy would ask for huge pages from 4 MiB on. A virtual machine can take as long to supply those
    as the engine takes to fill them, where ordinary pages add about a tenth.
    """
    size = 8 * math.prod(shape)
    if size < 1 << 22:
        return np.empty(shape)
    try:
        return np.ndarray(shape, np.float64, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))
    except OSError as error:
        raise MemoryError(f"the system refused {size} bytes of memory") from error
