"""Connectionist temporal classification: its loss, the gradient, and a forced alignment."""

import itertools

import dp_engine as dp
import numpy as np
from numpy.typing import NDArray

BLANK = 0


def alignments(scores: NDArray[np.float64], labels: NDArray[np.int64]) -> dp.ArrayModel:
    """State the ways in which frames with these log-probabilities can spell `labels`.

    The labels have a blank before, between and after the letters. A frame stays on its label, takes
    the next, or skips a blank between two different letters.
    """
    states = np.arange(len(labels))
    weight = np.zeros((3, len(labels)))
    weight[2, labels == np.roll(labels, -2)] = -np.inf
    start = np.where(states == 0, 0, -np.inf)
    finish = np.where(states >= len(labels) - 2, 0, -np.inf)
    return dp.shifts([0, 1, 2], weight, scores[:, labels], start=start, finish=finish)


def spelt(frames: tuple[int, ...]) -> list[int]:
    """Merge repeats, and drop blanks."""
    return [letter for letter, _ in itertools.groupby(frames) if letter != BLANK]


word, labels = [1, 1, 2], np.array([BLANK, 1, BLANK, 1, BLANK, 2, BLANK])
scores = np.log(np.random.default_rng(0).dirichlet(np.ones(3), size=7))
model = alignments(scores, labels)
log_likelihood, gradients = model.gradient(wrt=["arrival"])
aligned = tuple(labels[model.witness().path[1:]].tolist())
print(f"loss {-log_likelihood:.4f}, best alignment {aligned}")

# Few frames can be checked against every sequence of letters and blanks.
chances = {
    frames: np.exp(scores[np.arange(7), frames].sum())
    for frames in itertools.product(range(3), repeat=7)
    if spelt(frames) == word
}
assert np.isclose(np.exp(log_likelihood), sum(chances.values()))
assert aligned == max(chances, key=chances.get)
silent = sum(chance for frames, chance in chances.items() if frames[3] == BLANK)
assert np.isclose(gradients["arrival"][3, labels == BLANK].sum(), silent / sum(chances.values()))
