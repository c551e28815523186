"""Models and results as Python objects: pickled, printed, and shown in a notebook."""

import html
import json
import pickle
import re

import dp_engine as dp
import numpy as np
import pytest
import scipy.sparse

WEIGHTS = np.arange(12.0).reshape(2, 3, 2) % 5


def countdown(left):
    return [(1, left - 1), (3, max(left - 2, 0))] if left else [(0,)]


MODELS = [
    dp.chain(WEIGHTS, scipy.sparse.eye(2), lengths=[3, 2]),
    dp.shifts([0, 1], 1, WEIGHTS, minimize=True),
    dp.lattice([(1, 1), (1, 0)], arrival=WEIGHTS, ends="edges"),
    dp.spans(WEIGHTS, 0, span=1),
    dp.segments(WEIGHTS.astype(np.int32)),
    dp.recurrence(4, countdown),
]
CONTROLS = [
    dp.mdp(WEIGHTS[0, :2], 0.5, horizon=2),
    dp.control([0, 1], WEIGHTS[0].T, levels=3, horizon=1),
]


def copied(value):
    return pickle.loads(pickle.dumps(value))


def traced(model):
    """The data of the page that a notebook shows."""
    [page] = re.findall('srcdoc="([^"]*)"', model._repr_html_())
    [data] = re.findall('type="application/json"[^>]*>(.*?)</script>', html.unescape(page), re.S)
    return json.loads(data)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_model_and_its_solutions_survive_pickling(model):
    assert copied(model).top(3) == model.top(3) == copied(model.top(3))
    if isinstance(model, dp.ArrayModel):
        assert copied(model).gradient()[1].keys() == model.gradient()[1].keys()


@pytest.mark.parametrize("model", CONTROLS, ids=lambda model: model.name)
def test_a_control_problem_and_its_plan_survive_pickling(model):
    plan, copy = model.solve(), copied(copied(model).solve())
    np.testing.assert_equal([copy.value, copy.policy], [plan.value, plan.policy])


def test_a_repr_shows_the_shapes():
    assert repr(MODELS[0]) == (
        "<dp_engine.chain B=2 T=3 K=2, emission=float64(2, 3, 2), transition=sparse(2, 2), "
        "lengths=int64(2,), minimize=False>"
    )
    assert "K=1 A=2 levels=3" in repr(CONTROLS[1])


@pytest.mark.parametrize("model", MODELS + CONTROLS, ids=lambda model: model.name)
def test_a_small_model_shows_a_trace_with_its_answer(model):
    value = model.solve().value if isinstance(model, dp.ControlModel) else model.best()
    assert float(traced(model)["answer"]) == pytest.approx(np.ravel(value)[0])


def test_a_large_faulty_or_endless_model_shows_no_trace():
    assert dp.chain(np.zeros((5000, 50)), 0)._repr_html_() is None
    assert dp.chain([[np.nan]], 0)._repr_html_() is None
    assert dp.mdp(1, 1, discount=0.5)._repr_html_() is None
    assert dp.recurrence(0, lambda state: [(0, state + 1)])._repr_html_() is None


def test_the_text_of_a_state_stays_text():
    state = '"></iframe></script><script>alert(1)</script>'
    model = dp.recurrence(state, lambda _: [(0,)])
    assert "<script" not in model._repr_html_()
    assert traced(model)["states"][0][0] == repr(state)


def test_a_model_reads_its_arrays_in_place():
    emission = np.zeros((2, 2), np.float32, order="F")
    model = dp.chain(emission, 0)
    emission[1, 0] = 7
    assert model.best() == 7


@pytest.mark.parametrize("dtype", [np.float64, np.int16])
@pytest.mark.parametrize("band", [None, 2])
def test_lattices_side_by_side_agree_with_each_alone(dtype, band):
    random = np.random.default_rng(1)
    arrival = random.integers(-9, 9, (40, 150, 12)).astype(dtype)
    lengths = np.stack([random.choice([9, 150], 40), np.full(40, 12)], axis=1)
    steps = [(1, 1), (1, 0), (0, 1), (2, 1)]
    model = dp.lattice(steps, arrival=arrival, band=band, lengths=lengths)
    assert model.best().tolist() == [model[number].witness().value for number in range(40)]
