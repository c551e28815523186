"""Every question about every model over arrays, against the list of all solutions."""

import math
from collections import Counter
from dataclasses import dataclass

import dp_engine as dp
import enumeration
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

MODELS = ["chain", "shifts", "lattice", "spans", "segments"]
FLOATS, INTEGERS = ["f8", "f8", "f4", ">f8", "f2"], ["i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1"]
REGIONS = st.sampled_from(["corner", "corner", "edges", "anywhere"])


@dataclass
class Case:
    name: str
    sizes: dict
    #: The sides of each weight argument, and those that were given.
    sides: dict
    weights: dict
    options: dict
    #: A row for each instance, and the argument that says so.
    lengths: np.ndarray
    stated_lengths: np.ndarray | None
    batch: int | None
    minimize: bool

    def model(self):
        arguments = self.weights | self.options
        return getattr(dp, self.name)(
            **arguments, lengths=self.stated_lengths, minimize=self.minimize
        )

    def each(self, answers):
        return [answers] if self.batch is None else list(answers)

    def element(self, name, instance, index):
        """The index in an argument of one weight of an instance."""
        shape = self.weights[name].shape
        index = (instance, *index)[len(index) + 1 - len(shape) :]
        return tuple(at if size > 1 else 0 for at, size in zip(index, shape, strict=True))

    def solutions(self, instance):
        """The pairs of a value and a solution, best first."""
        listed = getattr(enumeration, self.name)(self.sizes, self.lengths[instance], **self.options)
        found = []
        for solution in listed:
            uses = [(name, at) for name, at in solution.uses if name in self.weights]
            value = sum(float(self.weights[n][self.element(n, instance, at)]) for n, at in uses)
            if math.isfinite(value):
                found.append((value, solution._replace(uses=uses)))
        return sorted(found, key=lambda pair: pair[0], reverse=not self.minimize)


def geometry(draw, name):
    """The sizes of a model, the sides of its weights, the one that is whole, and its options."""

    def upto(most):
        return draw(st.integers(1, most))

    if name == "chain":
        sizes = {"T": upto(4), "K": upto(4)}
        sizes["T-1"] = sizes["T"] - 1
        sides = {"emission": "T K", "transition": "T-1 K K", "start": "K", "finish": "K"}
        return sizes, sides, "emission", {}
    if name == "shifts":
        sizes = {"T": upto(3), "A": upto(5), "S": upto(6)}
        shape = draw(st.sampled_from([(sizes["A"],), (sizes["T"], sizes["A"])]))
        count = math.prod(shape)
        offsets = np.reshape(
            draw(st.lists(st.integers(-3, 7), min_size=count, max_size=count)), shape
        )
        sides = {"weight": "T A S", "arrival": "T S", "start": "S", "finish": "S"}
        return sizes, sides, draw(st.sampled_from(["weight", "arrival"])), {"offsets": offsets}
    if name == "lattice":
        steps = st.sampled_from([(1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (0, 3)])
        offsets = draw(st.lists(steps, min_size=1, max_size=6))
        options = {"offsets": offsets, "band": draw(st.sampled_from([None, None, 0, 1]))}
        options |= {"starts": draw(REGIONS), "ends": draw(REGIONS)}
        options |= {"kinds": None, "end_kinds": None, "arrival_kinds": None}
        if draw(st.booleans()):
            some = st.lists(st.integers(0, 2), unique=True, min_size=1)
            options["kinds"] = [(draw(some), draw(st.integers(0, 2))) for _ in offsets[1:]]
            options["kinds"].append(([0, 1, 2], 0))
            options["end_kinds"] = draw(st.none() | some)
            options["arrival_kinds"] = draw(st.none() | some)
        sizes = {"A": len(offsets), "N": upto(3), "M": upto(4)}
        whole = draw(st.sampled_from(["weight", "arrival"]))
        return sizes, {"weight": "A N M", "arrival": "N M"}, whole, options
    if name == "spans":
        sides = {"leaf": "N R", "rule": "R R R", "span": "N N R", "root": "R"}
        return {"N": upto(4), "R": upto(2)}, sides, "leaf", {}
    pieces = draw(st.none() | st.integers(0, 4))
    return {"N": upto(8), "L": upto(4)}, {"weight": "N L"}, "weight", {"pieces": pieces}


def random_array(draw, rng, shape, is_whole, worst):
    """Weights in some type and some layout. Whole ones are few, so that solutions tie."""
    dtype = np.dtype(draw(st.sampled_from(INTEGERS if is_whole else FLOATS + INTEGERS[:1])))
    if dtype.kind == "f":
        array = rng.normal(0, draw(st.sampled_from([1, 1, 300])), shape)
        array = np.where(rng.random(shape) < draw(st.sampled_from([0, 0.1])), worst, array)
    else:
        array = rng.integers(0 if dtype.kind == "u" else -2, 3, shape)
    array = np.asarray(array, dtype)
    layout = draw(st.sampled_from(["C", "C", "F", "reversed", "strided", "repeated"]))
    if array.size <= 1 or layout == "C":
        return array
    if layout == "F":
        return np.asfortranarray(array)
    if layout == "reversed":
        return np.flip(array)
    if layout == "strided":
        return np.stack([array, array], axis=-1)[..., 0]
    return np.broadcast_to(array.take([0], draw(st.integers(0, array.ndim - 1))), shape)


@st.composite
def cases(draw, name):
    sizes, sides, whole, options = geometry(draw, name)
    rng = np.random.default_rng(draw(st.integers(0, 1 << 30)))
    batch, minimize = draw(st.sampled_from([None, 1, 3])), draw(st.booleans())
    is_whole, weights = draw(st.booleans()), {}
    for argument, letters in sides.items():
        shape = [batch] * (batch is not None) + [sizes[letter] for letter in letters.split()]
        is_required = argument in ("transition", "rule") or (argument, name) == ("weight", "shifts")
        if argument != whole:
            if not is_required and draw(st.booleans()):
                continue
            shape = [draw(st.sampled_from([size, size, 1])) for size in shape]
            shape = shape[draw(st.sampled_from([0, *range(len(shape) + 1)])) :]
        worst = math.inf if minimize else -math.inf
        weights[argument] = random_array(draw, rng, tuple(shape), is_whole, worst)
    most = [sizes[letter] for letter in "TNM" if letter in sizes]
    lengths, stated = np.tile(most, (batch or 1, 1)), None
    if draw(st.booleans()):
        lengths = rng.integers(1, lengths + 1)
        stated = lengths if name == "lattice" else lengths[:, 0]
        stated = stated[0] if batch is None else stated
    return Case(name, sizes, sides, weights, options, lengths, stated, batch, minimize)


def key(solution):
    choices = None if solution.choices is None else np.asarray(solution.choices).tolist()
    return repr((np.asarray(solution.path).tolist(), choices))


def near(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9)


def shares(found, temperature, minimize):
    """The soft best value, and the chance of each solution."""
    signed = np.array([value for value, _ in found]) / (-temperature if minimize else temperature)
    total = np.logaddexp.reduce(signed)
    return total * (-temperature if minimize else temperature), np.exp(signed - total)


@pytest.mark.parametrize("name", MODELS)
@given(data=st.data())
def test_solutions(name, data):
    case = data.draw(cases(name))
    model = case.model()
    answers = model.best(), model.count(), model.witness(), model.top(6), model.sample(3)
    for instance, (best, count, witness, top, samples) in enumerate(
        zip(*map(case.each, answers), strict=True)
    ):
        found = case.solutions(instance)
        values = {key(solution): value for value, solution in found}
        assert count == len(found) == len(values)
        assert best == near(found[0][0] if found else math.inf if case.minimize else -math.inf)
        assert [own.value for own in top] == near([value for value, _ in found[:6]])
        assert len({key(own) for own in top}) == len(top)
        assert witness == (top[0] if found else None)
        assert len(samples) == (3 if found else 0)
        assert all(own.value == near(values[key(own)]) for own in top + samples)


@pytest.mark.parametrize("name", MODELS)
@given(data=st.data(), temperature=st.sampled_from([0, 0.05, 1, 3]))
def test_gradients(name, data, temperature):
    case = data.draw(cases(name))
    model, scales = case.model(), [1.5, -2, 0.25][: case.batch or 1]
    values, gradients = model.gradient(temperature, scales=scales if case.batch else scales[0])
    expected = {argument: np.zeros(array.shape) for argument, array in case.weights.items()}
    answers = values, model.soft_best(temperature), model.witness()
    for instance, (value, alone, witness) in enumerate(zip(*map(case.each, answers), strict=True)):
        found = case.solutions(instance)
        total, chances = math.inf if case.minimize else -math.inf, []
        if found and temperature:
            total, chances = shares(found, temperature, case.minimize)
        elif found:
            total, chances = found[0][0], [key(own) == key(witness) for _, own in found]
        assert [value, alone] == near([total, total])
        for (_, solution), chance in zip(found, chances, strict=True):
            for argument, at in solution.uses:
                expected[argument][case.element(argument, instance, at)] += (
                    scales[instance] * chance
                )
    assert gradients.keys() == expected.keys()
    for argument, gradient in gradients.items():
        assert gradient.dtype == ("f4" if case.weights[argument].dtype == "f4" else "f8")
        assert gradient.shape == expected[argument].shape
        np.testing.assert_allclose(gradient, expected[argument], rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("name", MODELS)
@given(data=st.data())
def test_instances_of_a_batch(name, data):
    case = data.draw(cases(name))
    model = case.model()
    if case.batch:
        assert [model[instance].top(2) for instance in range(case.batch)] == model.top(2)
        assert model[1:].witness() == model.witness()[1:]


@pytest.mark.parametrize("temperature", [0.7, math.inf])
def test_samples_follow_their_distribution(temperature):
    rng = np.random.default_rng(1)
    model = dp.chain(rng.normal(size=(2, 3, 2)), rng.normal(size=(2, 2)), minimize=True)
    for top, samples in zip(model.top(8), model.sample(8000, temperature=temperature), strict=True):
        chances = np.exp([-own.value / temperature for own in top])
        counts = Counter(map(key, samples))
        np.testing.assert_allclose(
            [counts[key(own)] / 8000 for own in top], chances / chances.sum(), atol=0.02
        )


def test_each_seed_and_each_instance_has_its_own_samples():
    model = dp.chain(np.zeros((2, 30, 4)), 0)
    first, again, other = (model.sample(1, seed=seed) for seed in (5, 5, 6))
    assert first == again
    assert len({key(own) for [own] in first + other}) == 4


@given(seed=st.integers(0, 1 << 30), kind=st.sampled_from(["csr_array", "csc_matrix", "coo_array"]))
def test_a_sparse_matrix_has_only_the_moves_that_it_stores(seed, kind):
    rng = np.random.default_rng(seed)
    states = rng.choice([2, 9, 70])
    rows, columns = np.nonzero(rng.random((states, states)) < rng.choice([0.05, 0.5]))
    entries = rng.integers(-2, 3, len(rows)).astype(float)
    dense = np.full((states, states), -math.inf)
    dense[rows, columns] = entries
    sparse = getattr(scipy.sparse, kind)((entries, (rows, columns)), shape=dense.shape)
    emission = rng.normal(size=(2, 5, states))
    ours, truth = dp.chain(emission, sparse), dp.chain(emission, dense)
    assert ours.witness() == truth.witness()
    assert list(ours.count()) == list(truth.count())
    gradient = ours.gradient()[1]["transition"]
    assert type(gradient) is type(sparse)
    np.testing.assert_allclose(gradient.toarray(), truth.gradient()[1]["transition"], atol=1e-9)


def test_what_lies_beyond_is_never_read():
    rng = np.random.default_rng(2)
    i, j = np.indices((6, 6))
    steps = [(1, 1), (1, 0), (0, 1)]
    for make, unread in [
        (lambda own: dp.chain(own, 0, lengths=4), i >= 4),
        (lambda own: dp.shifts([0, 1], 0, own, lengths=4), i >= 4),
        (lambda own: dp.lattice(steps, arrival=own, lengths=(4, 3)), (i >= 4) | (j >= 3)),
        (lambda own: dp.lattice(steps, own, own, band=1), abs(i - j) > 1),
        (lambda own: dp.spans(np.zeros((6, 1)), 0, span=own[..., None]), i > j),
        (lambda own: dp.segments(own, lengths=5), i + j >= 5),
    ]:
        clean = rng.normal(size=(6, 6))
        ours, truth = make(np.where(unread, np.nan, clean)), make(clean)
        assert ours.witness() == truth.witness()
        np.testing.assert_equal(ours.gradient(), truth.gradient())


def test_arguments_that_broadcast_are_not_expanded():
    states = 200_000
    model = dp.chain(np.broadcast_to(np.arange(states), (3, states)), np.arange(states)[:, None])
    assert model.best(memory_limit=1 << 26) == 5 * (states - 1)
    delannoy = dp.lattice([(1, 1), (1, 0), (0, 1)], lengths=(5, 5))
    assert delannoy.count() == 321


def test_counts_and_whole_values_are_exact():
    assert dp.chain(np.zeros((20_000, 3)), 0).count() == 3**20_000
    emission = np.array([[2**60, 0], [-(2**60) + 2**53 - 1, -(2**61)]])
    assert dp.chain(emission, 0).best() == 2**53 - 1
    beyond = dp.chain(np.array([[2**53], [1]]), 0)
    for question in [
        beyond.best,
        beyond.witness,
        lambda: beyond.gradient(0),
        lambda: beyond.top(1),
    ]:
        with pytest.raises(dp.RangeError, match="9007199254740993"):
            question()
    with pytest.raises(dp.RangeError, match=r"emission\[0, 0\]"):
        dp.chain(np.array([[2**53], [1]]), 0, start=[0.0]).best()


def test_threads_change_no_result():
    rng = np.random.default_rng(3)
    model = dp.chain(rng.normal(size=(40, 30, 20)), rng.normal(size=(20, 20)))
    for threads in (2, 7):
        np.testing.assert_equal(model.gradient(threads=threads), model.gradient(threads=1))
        assert model.sample(2, threads=threads) == model.sample(2, threads=1)


def test_an_empty_batch_has_no_answers():
    model = dp.chain(np.zeros((0, 3, 2)), np.ones((2, 2)))
    value, gradients = model.gradient()
    assert (value.shape, model.witness(), gradients["emission"].shape) == ((0,), [], (0, 3, 2))
    assert not gradients["transition"].any()


@pytest.mark.parametrize(
    "mask", [-1e9, -1e13, -1e17, -1e20, -1e23, -1e30, float(np.finfo("f4").min), -1e300]
)
@pytest.mark.parametrize("temperature", [1e-4, 0.01, 1])
def test_a_mask_that_every_solution_has_changes_no_gradient(mask, temperature):
    rng, rows = np.random.default_rng(4), np.arange(6)[:, None]
    for make in [
        lambda own, rest: dp.spans(own, 0, span=rest[:, None] + rest[None]),
        lambda own, rest: dp.chain(own, rest[:2], start=rest[0]),
        lambda own, rest: dp.shifts([0, 1, -1], rest[:3, :1], own, start=100 * rest[0]),
        # A lattice adds a cell's arrival to the next step, which a mask would absorb.
        lambda own, rest: dp.lattice([(1, 0), (1, 1)], np.where(rows == 4, 0, rest), own),
    ]:
        for _ in range(10):
            rest = rng.normal(size=(6, 2)) * rng.choice([1, 300])
            value, ours = make(np.where(rows == 3, mask, [0, 0]), rest).gradient(temperature)
            plain, truth = make(np.zeros((6, 2)), rest).gradient(temperature)
            assert value == pytest.approx(plain + mask, rel=1e-12)
            for name, gradient in ours.items():
                np.testing.assert_allclose(gradient, truth[name], atol=1e-6)
