"""The limits that every question takes."""

import os
import sys
from typing import NamedTuple

from ._arguments import natural, real

DEFAULT_MEMORY = 1 << (32 if sys.maxsize > 1 << 32 else 30)
_MOST_THREADS = 1024


class Limits(NamedTuple):
    """What one question may use. A count of 0 threads is one for each core."""

    threads: int
    memory: int
    seconds: float | None

    def less(self, needed: int, purpose: str) -> "Limits":
        """Set some bytes aside for arrays that a question gives."""
        if needed > self.memory:
            raise MemoryError(
                f"{purpose} needs {needed} bytes, over the memory limit of {self.memory} bytes"
            )
        return Limits(self.threads, self.memory - needed, self.seconds)


def limits(threads: int | None, memory_limit: float | None, time_limit: float | None) -> Limits:
    """Check the limits that a caller gives, and fill in the defaults."""
    if threads is None:
        setting = os.environ.get("RAYON_NUM_THREADS", "")
        threads = int(setting) if setting.isdecimal() else 0
    else:
        threads = natural("threads", threads)
    memory = DEFAULT_MEMORY
    if memory_limit is not None:
        memory = int(min(_amount("memory_limit", memory_limit), sys.maxsize))
    seconds = None if time_limit is None else _amount("time_limit", time_limit)
    return Limits(min(threads, _MOST_THREADS), memory, seconds)


def _amount(name: str, given: float) -> float:
    amount = real(name, given)
    if not amount >= 0:
        raise ValueError(f"{name} is {amount}, but must be at least 0")
    return amount
