"""Recurrences that are written in Python."""

import itertools
import math

import dp_engine as dp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st


@given(seed=st.integers(0, 1 << 30), minimize=st.booleans())
def test_a_random_graph_against_its_solutions(seed, minimize):
    rng = np.random.default_rng(seed)
    worst = math.inf if minimize else -math.inf
    kinds = [int, np.int8] if rng.integers(2) else [int, float, np.float32, lambda _: worst]

    def move(depth):
        children = [("state", int(rng.integers(depth))) for _ in range(min(depth, rng.integers(3)))]
        return rng.choice(kinds)(rng.integers(-9, 9)), *children

    graph = {("state", depth): [move(depth) for _ in range(rng.integers(4))] for depth in range(4)}

    def solutions(state):
        for weight, *children in graph[state]:
            for parts in itertools.product(*map(solutions, children)) if weight != worst else []:
                path = [state, *(own for _, part in parts for own in part)]
                yield float(weight) + sum(value for value, _ in parts), path

    found = sorted(solutions(("state", 3)), reverse=not minimize)
    values = [value for value, _ in found]
    model = dp.recurrence(("state", 3), graph.get, minimize=minimize)
    assert model.count() == len(found)
    assert model.best() == (values[0] if found else worst)
    assert [own.value for own in model.top(5)] == values[:5]
    assert all((own.value, own.path) in found for own in model.top(5) + model.sample(2))
    sign = -1 if minimize else 1
    soft = sign * np.logaddexp.reduce(sign * np.array(values))
    assert model.soft_best() == pytest.approx(soft)


def test_depth_has_no_limit_and_each_state_is_asked_once():
    asked = []

    def moves(left):
        asked.append(left)
        return [(1, left - 1), (0, left - 1)] if left else [[0]]

    witness = dp.recurrence(200_000, moves).witness()
    assert witness.value == 200_000
    assert witness.path == asked == list(range(200_000, -1, -1))


@pytest.mark.parametrize("error", [KeyError("mine"), TypeError("mine"), KeyboardInterrupt()])
def test_an_exception_is_passed_on_unchanged(error):
    def moves(state):
        yield 0, state + 1
        if state == 5:
            raise error

    with pytest.raises(type(error)) as raised:
        dp.recurrence(0, moves).best()
    assert raised.value is error


@pytest.mark.parametrize(
    ("moves", "error", "words"),
    [
        (lambda state: [(0, "ab"[state == "a"])], ValueError, "'[ab]' depends on itself"),
        (lambda _: [(math.nan,)], ValueError, r"moves\('a'\) gave \(nan,\)"),
        (lambda _: [(math.inf,)], ValueError, "infinitely good"),
        (lambda _: [3], TypeError, "gave 3, which is not a weight followed by"),
        (lambda _: [()], TypeError, "not a weight"),
        (lambda _: [("b", 1)], TypeError, "not a weight"),
        (lambda _: None, TypeError, "returned None"),
        (lambda _: [(0, [])], TypeError, "unhashable"),
        (lambda _: [(2**70,)], dp.RangeError, "64 bits"),
        (lambda _: [(2**53 + 1,)], dp.RangeError, r"2\^53"),
        (lambda own: [(2**53, "b")] if own == "a" else [(1,), (0.5,)], dp.RangeError, r"2\^53"),
    ],
)
def test_a_fault_is_named(moves, error, words):
    with pytest.raises(error, match=words):
        dp.recurrence("a", moves).best()


@pytest.mark.parametrize(
    "moves", [lambda state: [(0, state + 1)], lambda _: itertools.repeat((0,))]
)
def test_a_recurrence_without_end_stops_at_a_limit(moves):
    with pytest.raises(MemoryError):
        dp.recurrence(0, moves).best(memory_limit=1 << 20)
    with pytest.raises(TimeoutError):
        dp.recurrence(0, moves).best(time_limit=0.02)
