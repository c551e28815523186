"""Every model by its definition: a list of all its solutions, for one instance.

A solution is its path, its choices, and the weights that it uses, each as an argument and an index.
"""

import itertools
from typing import NamedTuple


class Listed(NamedTuple):
    path: list
    uses: list
    choices: list | None = None


def chain(sizes, lengths):
    for path in itertools.product(range(sizes["K"]), repeat=lengths[0]):
        uses = [("start", (path[0],)), ("finish", (path[-1],))]
        uses += [("emission", visit) for visit in enumerate(path)]
        uses += [("transition", (t, *pair)) for t, pair in enumerate(itertools.pairwise(path))]
        yield Listed(list(path), uses)


def shifts(sizes, lengths, offsets):
    def walks(time, state):
        if time == lengths[0]:
            yield Listed([state], [("finish", (state,))], [])
            return
        for choice, offset in enumerate(offsets[time] if offsets.ndim == 2 else offsets):
            if 0 <= state + offset < sizes["S"]:
                own = [("weight", (time, choice, state)), ("arrival", (time, state + offset))]
                for path, uses, choices in walks(time + 1, int(state + offset)):
                    yield Listed([state, *path], own + uses, [choice, *choices])

    for state in range(sizes["S"]):
        for walk in walks(0, state):
            yield walk._replace(uses=[("start", (state,)), *walk.uses])


def lattice(sizes, lengths, offsets, band, kinds, starts, ends, end_kinds, arrival_kinds):
    rows, columns = lengths
    kinds = kinds or [([0], 0)] * len(offsets)

    def exists(i, j):
        lean = rows - columns
        within = band is None or min(0, lean) - band <= i - j <= max(0, lean) + band
        return i < rows and j < columns and within

    def is_in(region, at_edges):
        return {"corner": all(at_edges), "edges": any(at_edges), "anywhere": True}[region]

    def paths(i, j, kind):
        own = [("arrival", (i, j))] if arrival_kinds is None or kind in arrival_kinds else []
        may_end = end_kinds is None or kind in end_kinds
        if may_end and is_in(ends, [i == rows - 1, j == columns - 1]):
            yield Listed([[i, j]], own, [])
        for step, ((down, right), (sources, target)) in enumerate(zip(offsets, kinds, strict=True)):
            if kind in sources and exists(i + down, j + right):
                paid = [*own, ("weight", (step, i + down, j + right))]
                for path, uses, choices in paths(i + down, j + right, target):
                    yield Listed([[i, j], *path], paid + uses, [step, *choices])

    for i, j in itertools.product(range(rows), range(columns)):
        if exists(i, j) and is_in(starts, [i == 0, j == 0]):
            yield from paths(i, j, 0)


def spans(sizes, lengths):
    symbols = range(sizes["R"])

    def trees(first, last, symbol):
        node, own = [first, last, symbol], [("span", (first, last, symbol))]
        if first == last:
            yield Listed([node], [*own, ("leaf", (first, symbol))])
        for middle, left, right in itertools.product(range(first, last), symbols, symbols):
            for one in trees(first, middle, left):
                for other in trees(middle + 1, last, right):
                    uses = [*own, ("rule", (symbol, left, right)), *one.uses, *other.uses]
                    yield Listed([node, *one.path, *other.path], uses)

    for symbol in symbols:
        for tree in trees(0, lengths[0] - 1, symbol):
            yield tree._replace(uses=[("root", (symbol,)), *tree.uses])


def segments(sizes, lengths, pieces):
    def covers(start):
        if start == lengths[0]:
            yield []
        for stop in range(start + 1, min(start + sizes["L"], lengths[0]) + 1):
            yield from ([[start, stop], *rest] for rest in covers(stop))

    for path in covers(0):
        if pieces in (None, len(path)):
            yield Listed(path, [("weight", (start, stop - start - 1)) for start, stop in path])
