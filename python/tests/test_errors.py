"""Bad input gets an error that names its place, and no input ends the interpreter."""

import contextlib
import itertools
import math
import re

import dp_engine as dp
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

STEPS = [(1, 1), (1, 0), (0, 1)]
ZEROS = np.zeros((3, 2))


def spoilt(shape, index, weight=math.nan):
    array = np.zeros(shape)
    array[index] = weight
    return array


def halves(*shape):
    return np.full(shape, 0.5)


REFUSALS = [
    (lambda: dp.chain(spoilt((2, 3, 2), (1, 2, 0)), 0).count(), "emission[1, 2, 0] is NaN"),
    (lambda: dp.chain(ZEROS, spoilt((2, 2), (0, 1))).best(), "transition[0, 1] is NaN"),
    (lambda: dp.chain(ZEROS, 0, start=math.nan).best(), "start is NaN"),
    (lambda: dp.chain(ZEROS, 0, finish=[[0, math.inf]]).best(), "finish[0, 1] is inf"),
    (lambda: dp.chain(ZEROS, -math.inf, minimize=True).best(), "only inf rules a move out"),
    (lambda: dp.chain(ZEROS, np.zeros((3, 3))), "transition has the shape (3, 3)"),
    (lambda: dp.chain(np.zeros((2, 3, 2)), 0, start=ZEROS), "(B = 2, K = 2)"),
    (lambda: dp.chain(np.zeros(3), 0), "emission has the shape (3,)"),
    (lambda: dp.chain(np.zeros((0, 2)), 0), "T must be at least 1"),
    (lambda: dp.chain(np.zeros((1,) * 40), 0), "emission"),
    (lambda: dp.chain([[1], [1, 2]], 0), "emission is no array"),
    (lambda: dp.chain(ZEROS, scipy.sparse.eye(3)), "transition has the shape (3, 3)"),
    (
        lambda: dp.chain(ZEROS, scipy.sparse.csr_array(spoilt((2, 2), (1, 0)))).best(),
        "transition[1, 0] is NaN",
    ),
    (lambda: dp.chain(np.zeros((2, 3, 2)), 0, lengths=[3, 4]), "lengths[1] is 4"),
    (lambda: dp.chain(ZEROS, 0, lengths=0), "lengths is 0"),
    (lambda: dp.chain(ZEROS, 0, lengths=1.5), "lengths must hold whole numbers"),
    (lambda: dp.chain(ZEROS, 0).soft_best(-1), "temperature"),
    (lambda: dp.chain(ZEROS, 0).sample(1, temperature=math.nan), "temperature"),
    (lambda: dp.chain(ZEROS, 0).top(-1), "k is -1"),
    (lambda: dp.chain(ZEROS, 0).best(time_limit=-1), "time_limit"),
    (lambda: dp.chain(ZEROS, 0).gradient(wrt=["start"]), "wrt names 'start'"),
    (lambda: dp.chain(ZEROS, 0).gradient(scales=[1, 2]), "scales"),
    (lambda: dp.shifts([0, 1], spoilt((3, 2, 4), (2, 1, 3))).best(), "weight[2, 1, 3] is NaN"),
    (lambda: dp.shifts(np.zeros((4, 2)), 0, ZEROS), "arrival has the shape (3, 2)"),
    (lambda: dp.shifts([], 0), "offsets"),
    (lambda: dp.shifts(1, 0), "offsets"),
    (lambda: dp.lattice([(0, 0)], arrival=ZEROS), "offsets[0] is (0, 0)"),
    (lambda: dp.lattice([(1, -1)], arrival=ZEROS), "offsets"),
    (lambda: dp.lattice(STEPS, arrival=ZEROS, lengths=[[3, 2], [3, 3]]), "lengths[1, 1] is 3"),
    (lambda: dp.lattice(STEPS, arrival=ZEROS, lengths=2), "lengths"),
    (lambda: dp.lattice(STEPS, arrival=ZEROS, band=-1), "band"),
    (lambda: dp.lattice(STEPS, arrival=ZEROS, starts="top"), "starts is 'top'"),
    (lambda: dp.lattice(STEPS, kinds=[(0, 0)]), "kinds"),
    (lambda: dp.lattice(STEPS, kinds=[(0, 31)] * 3), "kinds has the kind 31"),
    (lambda: dp.lattice(STEPS, end_kinds=[1]), "end_kinds has the kind 1"),
    (lambda: dp.spans(ZEROS, spoilt((2, 2, 2), (1, 0, 1))).best(), "rule[1, 0, 1] is NaN"),
    (lambda: dp.segments(spoilt((4, 2), (3, 0))).best(), "weight[3, 0] is NaN"),
    (lambda: dp.mdp(ZEROS[:2], halves(2, 2, 2)), "discount"),
    (lambda: dp.mdp(ZEROS[:2], halves(2, 2, 2), discount=1.5, horizon=1), "discount is 1.5"),
    (lambda: dp.mdp(ZEROS, halves(3, 2, 3), horizon=1).solve(), "transition[0, 0] adds up to 1.5"),
    (lambda: dp.mdp(ZEROS, [2, -1, 0], horizon=1).solve(), "the probability -1 in column 1"),
    (lambda: dp.mdp([[0], [-math.inf]], 0.5, horizon=1).solve(), "state 1, so it has no action"),
    (lambda: dp.control([1], 0, levels=3, horizon=1).solve(), "level 2 under condition 0"),
    (
        lambda: dp.control([0], spoilt((2, 1, 1, 3), (1, 0, 0, 2)), levels=3, horizon=2).solve(),
        "reward[1, 0, 0, 2] is NaN",
    ),
    (lambda: dp.control([0], np.zeros((2, 1, 1, 3)), levels=3, discount=0.5), "reward"),
    (lambda: dp.control([0], 0, levels=3, noise=halves(3, 3), horizon=1).solve(), "noise[0] adds"),
    (lambda: dp.control([0], 0, levels=3, exogenous=ZEROS, horizon=1), "exogenous"),
    (lambda: dp.control([0], 0, levels=0, horizon=1), "levels"),
]


@pytest.mark.parametrize(("call", "words"), REFUSALS, ids=[words for _, words in REFUSALS])
def test_a_wrong_value_is_named(call, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        call()


@pytest.mark.parametrize(
    "weights", ["text", None, ZEROS + 1j, ZEROS > 0, np.ma.masked_equal(ZEROS, 0)]
)
def test_a_wrong_type_is_named(weights):
    with pytest.raises(TypeError, match="emission"):
        dp.chain(weights, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: dp.chain([[2**80]], 0),
        lambda: dp.chain(np.array([[2**63]], np.uint64), 0).best(),
        lambda: dp.chain([[1e308], [1e308]], 0).best(),
        lambda: dp.shifts([0], [[[1e308, 1e308]]], 1e308).best(),
        lambda: dp.shifts([0], [[[-1e308, -1e308]]], -1e308).best(),
        lambda: dp.lattice([(1, 1)], -1e308, [[-1e308, 0], [0, 0]]).best(),
        lambda: dp.chain(np.full((2, 2), -1e308), [-1e308, -1e308]).count(),
        lambda: dp.control([0], 1e308, levels=1, horizon=3).solve(),
    ],
)
def test_a_value_out_of_range_is_an_error(call):
    with pytest.raises(dp.RangeError):
        call()


def test_an_unaligned_array_is_read_all_the_same():
    records = np.zeros((3, 2), [("flag", "u1"), ("weight", "f8")])
    records["weight"] = [[1, 2], [4, 3], [5, 6]]
    assert dp.chain(records["weight"], 0).best() == 12


NUMBERS = st.sampled_from([0, 1, -1, 2.5, math.inf, -math.inf, math.nan, 1e308, -1e308, 2**61])
COUNTS = st.sampled_from([0, 1, 2, 3, 10**6, 2**62, 2**70])
SIDES = st.sampled_from([1, 1, 2, 2, 2, 3, 0, 10**5, 10**11])


@st.composite
def arrays(draw):
    """One number in any shape, which may be far larger than the memory."""
    shape = draw(
        st.lists(SIDES, max_size=4).filter(lambda own: math.prod(filter(None, own)) < 2**59)
    )
    return np.broadcast_to(draw(NUMBERS), shape)


@settings(max_examples=1500)
@given(data=st.data())
def test_no_input_panics(data):
    draw = data.draw
    offsets = st.sampled_from([0, 1, -1, 2, 255, 2**63 - 1, -(2**63)])
    lengths = {"lengths": draw(st.none() | COUNTS | st.lists(COUNTS, max_size=2))}
    schedule = {"horizon": draw(st.none() | COUNTS), "discount": draw(st.sampled_from([0, 0.5, 1]))}
    first, second = draw(arrays()), draw(arrays())
    steps, count = draw(st.lists(offsets, max_size=4)), draw(COUNTS)
    makers = [
        lambda: dp.chain(first, second, **lengths),
        lambda: dp.shifts(steps, first, second, **lengths),
        lambda: dp.lattice([(1, 1), *itertools.pairwise(steps)], first, second, **lengths),
        lambda: dp.lattice(STEPS, first, second, band=count, starts="edges", ends="anywhere"),
        lambda: dp.spans(first, second, span=draw(arrays()), **lengths),
        lambda: dp.segments(first, pieces=count or None, **lengths),
        lambda: dp.mdp(first, second, **schedule),
        lambda: dp.control([0, *steps], first, levels=count, terminal=second, **schedule),
    ]
    limits = {"memory_limit": 1 << 24, "time_limit": 0.005}
    # A panic comes as a `BaseException`, which is not among these.
    with contextlib.suppress(ValueError, MemoryError, TimeoutError):
        model = draw(st.sampled_from(makers))()
        if isinstance(model, dp.ControlModel):
            assert not np.isnan(model.solve(**limits).value).any()
            return
        question = draw(st.sampled_from(["best", "witness", "count", "gradient", "top", "sample"]))
        answer = getattr(model, question)(*[count] * (question in ("top", "sample")), **limits)
        assert "nan" not in repr(answer if question != "count" else "")
