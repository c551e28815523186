"""Times each model beside the numba loop that one would write, on one thread.

Usage: RAYON_NUM_THREADS=1 OMP_NUM_THREADS=1 python loops.py [WORDS]. Only the rows whose names hold
WORDS are run. The two sides take turns, must give the same numbers, and get their best of five.
"""

import functools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import dp_engine as dp
import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]
#: A name, our call, and the loop.
Row = tuple[str, Callable[[], Any], Callable[[], Any]]

NO = -np.inf
rng = np.random.default_rng(1)


def stacked(results: Iterable[tuple[Any, ...]]) -> list[Array]:
    return [np.array(part) for part in zip(*results, strict=True)]


@njit
def log_add(a: float, b: float, c: float) -> float:
    top = max(a, b, c)
    return top if top == NO else top + np.log(np.exp(a - top) + np.exp(b - top) + np.exp(c - top))


@njit
def ctc_align(x: Array, skip: Array) -> tuple[Any, ...]:
    t, s = x.shape
    a, back = np.full(s, NO), np.zeros((t, s), np.int8)
    a[0] = 0
    for i in range(t):
        for j in range(s - 1, -1, -1):
            v, k = a[j], 0
            if j > 0 and a[j - 1] > v:
                v, k = a[j - 1], 1
            if j > 1 and skip[j - 2] and a[j - 2] > v:
                v, k = a[j - 2], 2
            a[j], back[i, j] = v + x[i, j], k
    path = np.empty(t + 1, np.int64)
    path[t] = s - 1 if a[s - 1] > a[s - 2] else s - 2
    for i in range(t - 1, -1, -1):
        path[i] = path[i + 1] - back[i, path[i + 1]]
    return a[path[t]], path


@njit
def ctc_gradient(x: Array, skip: Array) -> tuple[Any, ...]:
    t, s = x.shape
    a, b, g = np.full((t + 1, s), NO), np.full(s, NO), np.empty_like(x)
    a[0, 0] = b[s - 2 :] = 0
    for i in range(t):
        for j in range(s):
            a[i + 1, j] = x[i, j] + log_add(
                a[i, j], a[i, j - 1] if j else NO, a[i, j - 2] if j > 1 and skip[j - 2] else NO
            )
    z = log_add(a[t, s - 1], a[t, s - 2], NO)
    for i in range(t - 1, -1, -1):
        for j in range(s):
            g[i, j] = np.exp(a[i + 1, j] + b[j] - z)
            b[j] += x[i, j]
        for j in range(s):
            b[j] = log_add(
                b[j], b[j + 1] if j + 1 < s else NO, b[j + 2] if j + 2 < s and skip[j] else NO
            )
    return z, g


def ctc() -> Iterator[Row]:
    b, t, s = (32, 800, 301)
    x, skip, states = (
        rng.normal(-5, 2, (b, t, s)),
        (np.arange(s) % 2 == 1) & (rng.random((b, s)) < 0.9),
        np.arange(s),
    )
    weight = np.zeros((b, 1, 3, s))
    weight[:, 0, 2] = np.where(skip, 0, NO)

    def model() -> dp.ArrayModel:
        return dp.shifts(
            [0, 1, 2],
            weight,
            x,
            start=np.where(states == 0, 0, NO),
            finish=np.where(states >= s - 2, 0, NO),
        )

    yield (
        "CTC, alignment",
        lambda: stacked((w.value, w.path) for w in model().witness()),
        lambda: stacked(map(ctc_align, x, skip)),
    )
    yield (
        "CTC, loss and gradient",
        lambda: gradients(model(), "arrival"),
        lambda: stacked(map(ctc_gradient, x, skip)),
    )


def gradients(model: dp.ArrayModel, *names: str) -> list[Any]:
    value, grads = model.gradient()
    return [value, *(grads[name] for name in names)]


@njit
def viterbi(emission: Array, transition: Array) -> tuple[Any, ...]:
    t, k = emission.shape
    a, back, path = emission[0].copy(), np.zeros((t, k), np.int64), np.empty(t, np.int64)
    for i in range(1, t):
        later = np.full(k, NO)
        for p in range(k):
            for q in range(k):
                if a[p] + transition[p, q] > later[q]:
                    later[q], back[i, q] = a[p] + transition[p, q], p
        a = later + emission[i]
    path[-1] = a.argmax()
    for i in range(t - 1, 0, -1):
        path[i - 1] = back[i, path[i]]
    return a.max(), path


@njit
def forward_backward(emission: Array, transition: Array) -> tuple[Any, ...]:
    t, k = emission.shape
    e, m, a, b, scale = (
        np.exp(emission),
        np.exp(transition),
        np.empty((t, k)),
        np.ones((t, k)),
        np.empty(t),
    )
    for i in range(t):
        a[i] = e[i] * (a[i - 1] @ m) if i else e[0]
        scale[i] = a[i].sum()
        a[i] /= scale[i]
    for i in range(t - 1, 0, -1):
        e[i] *= b[i] / scale[i]
        b[i - 1] = m @ e[i]
    return np.log(scale).sum(), a * b, m * (a[:-1].T @ e[1:])


def crf() -> Iterator[Row]:
    b, t, k = (256, 40, 37)
    x, change = rng.normal(0, 2, (b, t, k)), rng.normal(0, 1, (k, k))

    def loop() -> tuple[Any, ...]:
        z, emission, transition = stacked(forward_backward(e, change) for e in x)
        return z, emission, transition.sum(0)

    yield (
        "CRF, Viterbi",
        lambda: stacked((w.value, w.path) for w in dp.chain(x, change).witness()),
        lambda: stacked(viterbi(e, change) for e in x),
    )
    yield (
        "CRF, log Z and gradients",
        lambda: gradients(dp.chain(x, change), "emission", "transition"),
        loop,
    )


@njit(fastmath=True)
def inside_outside(leaf: Array, rule: Array) -> tuple[Any, ...]:
    n, r = leaf.shape
    w, inside, pairs = (
        np.exp(rule).reshape(r, r * r),
        np.zeros((n + 1, n + 1, r)),
        np.zeros((n + 1, n + 1, r * r)),
    )
    outside, g = np.zeros_like(inside), np.zeros_like(w)
    for i in range(n):
        inside[i, i + 1] = np.exp(leaf[i])
    for width in range(2, n + 1):
        for i in range(n - width + 1):
            for k in range(i + 1, i + width):
                for p in range(r):
                    for q in range(r):
                        pairs[i, i + width, p * r + q] += inside[i, k, p] * inside[k, i + width, q]
            inside[i, i + width] = w @ pairs[i, i + width]
    outside[0, n] = 1 / inside[0, n].sum()
    for width in range(n, 1, -1):
        for i in range(n - width + 1):
            g += np.outer(outside[i, i + width], pairs[i, i + width])
            d = outside[i, i + width] @ w
            for k in range(i + 1, i + width):
                for p in range(r):
                    for q in range(r):
                        outside[i, k, p] += d[p * r + q] * inside[k, i + width, q]
                        outside[k, i + width, q] += d[p * r + q] * inside[i, k, p]
    return np.log(inside[0, n].sum()), (g * w).reshape(r, r, r)


def cky() -> Iterator[Row]:
    b, n, r = (16, 30, 12)
    leaf, rule = rng.normal(0, 1, (b, n, r)), rng.normal(-3, 1, (r, r, r))

    def loop() -> tuple[Any, ...]:
        z, g = stacked(inside_outside(x, rule) for x in leaf)
        return z, g.sum(0)

    yield "CKY, log Z and gradient", lambda: gradients(dp.spans(leaf, rule), "rule"), loop


@njit
def soft_dtw(cost: Array) -> tuple[Any, ...]:
    n, m = cost.shape
    c, r, e = np.zeros((n + 2, m + 2)), np.full((n + 2, m + 2), np.inf), np.zeros((n + 2, m + 2))
    c[1:-1, 1:-1], r[0, 0], e[-1, -1] = cost, 0, 1
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            r[i, j] = c[i, j] - log_add(-r[i - 1, j - 1], -r[i - 1, j], -r[i, j - 1])
    r[:, -1] = r[-1] = NO
    r[-1, -1] = r[n, m]
    for i in range(n, 0, -1):
        for j in range(m, 0, -1):
            for p, q in ((i + 1, j), (i, j + 1), (i + 1, j + 1)):
                e[i, j] += e[p, q] * np.exp(r[p, q] - r[i, j] - c[p, q])
    return r[n, m], e[1:-1, 1:-1]


def warping() -> Iterator[Row]:
    b, n = (16, 400)
    x, y = rng.normal(0, 0.5, (2, b, n)).cumsum(-1)
    cost = (x[:, :, None] - y[:, None]) ** 2
    yield (
        "soft-DTW and gradient",
        lambda: gradients(
            dp.lattice([(1, 1), (1, 0), (0, 1)], arrival=cost, minimize=True), "arrival"
        ),
        lambda: stacked(map(soft_dtw, cost)),
    )


@njit
def cut(weight: Array) -> tuple[Any, ...]:
    n, longest = weight.shape
    best, length = np.zeros(n + 1), np.zeros(n + 1, np.int64)
    for i in range(n - 1, -1, -1):
        best[i] = NO
        for k in range(min(longest, n - i)):
            if weight[i, k] + best[i + k + 1] > best[i]:
                best[i], length[i] = weight[i, k] + best[i + k + 1], k + 1
    at = pieces = 0
    while at < n:
        at, pieces = at + length[at], pieces + 1
    return best[0], pieces


def cutting() -> Iterator[Row]:
    weight = rng.normal(-1, 1, (8, 10_000, 100))
    yield (
        "segments, best cut",
        lambda: stacked((w.value, len(w.path)) for w in dp.segments(weight).witness()),
        lambda: stacked(map(cut, weight)),
    )


@njit(fastmath={"nnan", "nsz"})
def decide(offsets: Array, reward: Array, later: Array, value: Array, action: Array) -> None:
    """The loop over levels is the inner one, so that it vectorises."""
    value[:] = -1e300
    for a, d in enumerate(offsets):
        low, high = max(0, -d), min(len(value), len(value) - d)
        v, chosen, source, pay = (
            value[low:high],
            action[low:high],
            later[low + d : high + d],
            reward[a],
        )
        for s in range(high - low):
            better = pay + source[s] > v[s]
            chosen[s] = a if better else chosen[s]
            v[s] = pay + source[s] if better else v[s]


@njit
def battery_policy(offsets: Array, reward: Array, exogenous: Array, levels: int) -> tuple[Any, ...]:
    value, action = np.zeros((len(exogenous), levels)), np.zeros(levels, np.int64)
    policy = np.zeros((len(reward), len(exogenous), levels), np.int8)
    for t in range(len(reward) - 1, -1, -1):
        later = exogenous @ value
        for k in range(len(exogenous)):
            decide(offsets, reward[t, k], later[k], value[k], action)
            policy[t, k] = action
    return value, policy


def battery() -> Iterator[Row]:
    hours, levels, power, k = (8760, 201, 50, 10)
    offsets, shock = np.arange(-power, power + 1), np.linspace(-60, 60, k)
    price = (50 + 25 * np.sin(np.arange(hours) / 3.8) + 20 * rng.standard_t(3, hours))[
        :, None, None
    ] + shock[:, None]
    reward = -0.02 * offsets * np.where(offsets > 0, price / 0.93, price * 0.93 - 2)
    exogenous = np.exp(-((shock - 0.7 * shock[:, None]) ** 2) / 800)
    exogenous /= exogenous.sum(1, keepdims=True)
    known = reward[:, k // 2 : k // 2 + 1].copy()
    yield (
        "battery, schedule",
        lambda: [
            dp.shifts(offsets, known[:, 0, :, None], start=np.where(np.arange(levels), NO, 0))
            .witness()
            .value
        ],
        lambda: [battery_policy(offsets, known, np.eye(1), levels)[0][0, 0]],
    )
    yield (
        "battery, policy under a Markov price",
        lambda: [
            dp.control(
                offsets, reward[..., None], levels=levels, exogenous=exogenous, horizon=hours
            )
            .solve()
            .value
        ],
        lambda: battery_policy(offsets, reward, exogenous, levels)[:1],
    )


@njit
def reorder(cost: Array, later: Array) -> tuple[Any, ...]:
    value, order = np.full(len(later), np.inf), np.zeros(len(later), np.int64)
    for held in range(len(later)):
        for more in range(len(later) - held):
            if cost[held, more] + later[held + more] < value[held]:
                value[held], order[held] = cost[held, more] + later[held + more], more
    return value, order


def stock() -> Iterator[Row]:
    n, most, days = (501, 100, 365)
    held, demand = np.arange(n), np.arange(most)
    chance, left, noise = (
        np.exp(-((demand - 0.4 * most) ** 2) / most),
        np.maximum(held[:, None] - demand, 0),
        np.zeros((n, n)),
    )
    chance /= chance.sum()
    np.add.at(noise, (held[:, None] + 0 * left, left), chance + 0 * left)
    daily = (0.1 * left + 12 * np.maximum(demand - held[:, None], 0)) @ chance
    cost = (held > 0) * (300 + 2.0 * held) + daily[np.minimum(held[:, None] + held, n - 1)]
    by_order = np.ascontiguousarray(cost.T)

    def year() -> list[Array]:
        value = np.zeros(n)
        for _ in range(days):
            value = reorder(cost, noise @ value)[0]
        return [value[None]]

    def policy_iteration(discount: float) -> list[Array]:
        value, old = np.zeros(n), None
        while not np.array_equal(order := reorder(cost, discount * (noise @ value))[1], old):
            value, old = (
                np.linalg.solve(np.eye(n) - discount * noise[held + order], cost[held, order]),
                order,
            )
        return [value[None]]

    def ours(**more: Any) -> list[Array]:
        return [
            dp.control(held, by_order, levels=n, noise=noise, minimize=True, **more).solve().value
        ]

    yield "stock, a year", lambda: ours(horizon=days), year
    yield "stock, for ever", lambda: ours(discount=0.999), lambda: policy_iteration(0.999)


def recursion() -> Iterator[Row]:
    sizes = rng.integers(1, 100, 150).tolist()

    def moves(span: tuple[int, int]) -> Iterable[tuple[Any, ...]]:
        a, b = span
        return (
            [(0,)]
            if b == a + 1
            else ((sizes[a] * sizes[c] * sizes[b], (a, c), (c, b)) for c in range(a + 1, b))
        )

    def cached() -> list[int]:
        @functools.cache
        def least(a: int, b: int) -> int:
            return min(
                (
                    sizes[a] * sizes[c] * sizes[b] + least(a, c) + least(c, b)
                    for c in range(a + 1, b)
                ),
                default=0,
            )

        return [least(0, len(sizes) - 1)]

    yield (
        "recurrence / functools.cache",
        lambda: [dp.recurrence((0, len(sizes) - 1), moves, minimize=True).best()],
        cached,
    )


@njit
def warp(cost: Array) -> float:
    row = np.full(cost.shape[1] + 1, np.inf)
    row[0] = 0
    for own in cost:
        diagonal, row[0] = row[0], np.inf
        for j in range(len(own)):
            diagonal, row[j + 1] = row[j + 1], own[j] + min(diagonal, row[j], row[j + 1])
    return row[-1]


@njit
def best_by_time(emission: Array, transition: Array) -> float:
    a, k = emission[0].copy(), emission.shape[1]
    for i in range(1, len(emission)):
        later = np.full(k, NO)
        for p in range(k):
            for q in range(k):
                later[q] = max(later[q], a[p] + transition[i - 1, p, q])
        a = later + emission[i]
    return a.max()


def weight_for_each_move() -> Iterator[Row]:
    """Models that do one sum with each weight, so that reading it takes most of the time."""
    cost = rng.random((16, 400, 400))
    yield (
        "DTW, best value",
        lambda: [dp.lattice([(1, 1), (1, 0), (0, 1)], arrival=cost, minimize=True).best()],
        lambda: [list(map(warp, cost))],
    )
    emission, changes = rng.normal(size=(64, 100, 20)), rng.normal(size=(64, 99, 20, 20))
    yield (
        "chain, a matrix for each time",
        lambda: [dp.chain(emission, changes).best()],
        lambda: [list(map(best_by_time, emission, changes))],
    )
    reward, chances = rng.normal(size=(400, 10)), rng.dirichlet(np.ones(400), (400, 10))

    def induction() -> list[Array]:
        value = np.zeros(400)
        for _ in range(50):
            value = (reward + (chances.reshape(-1, 400) @ value).reshape(400, 10)).max(1)
        return [value]

    yield "mdp / BLAS", lambda: [dp.mdp(reward, chances, horizon=50).solve().value], induction


def timed(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


for job in ctc, crf, cky, warping, cutting, battery, stock, recursion, weight_for_each_move:
    for name, ours, theirs in job():
        if " ".join(sys.argv[1:]) in name:
            for own, other in zip(ours(), theirs(), strict=True):
                np.testing.assert_allclose(own, other, rtol=1e-6, atol=1e-6)
            own, other = np.min([(timed(ours), timed(theirs)) for _ in range(5)], axis=0)
            print(f"{name:40} {own * 1e3:7.1f} ms / {other * 1e3:7.1f} ms = {own / other:.2f}")
