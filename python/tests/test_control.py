"""Control problems against backward induction in NumPy, and the equations of their policy."""

import math

import dp_engine as dp
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

SCHEDULES = st.fixed_dictionaries(
    {
        "horizon": st.sampled_from([None, 0, 1, 5]),
        "discount": st.sampled_from([0.0, 0.6, 0.99]),
        "minimize": st.booleans(),
    }
)


def chances(rng, *shape):
    rows = rng.random(shape) * (rng.random(shape) < 0.5)
    rows[..., 0] += rows.sum(-1) == 0
    return rows / rows.sum(-1, keepdims=True)


def terminals(rng, shape, minimize):
    forbidden = rng.random(shape) < rng.choice([0, 0.3])
    return np.where(forbidden, math.inf if minimize else -math.inf, rng.normal(size=shape))


def assert_optimal(plan, rewards, transition, terminal, horizon, discount, minimize):
    """`rewards` is (stages, states, actions), and `transition` is (states, actions, states)."""
    sign, states = -1 if minimize else 1, np.arange(len(transition))

    def worths(stage, later):
        is_doomed = transition @ np.isinf(later) > 0
        rest = discount * transition @ np.where(np.isinf(later), 0, later)
        return sign * rewards[stage] + np.where(is_doomed, -math.inf, rest)

    value, policy = sign * plan.value.ravel(), plan.policy.reshape(-1, len(states))
    later = sign * terminal.ravel()
    if horizon is None:
        taken = states, policy[0]
        own = np.eye(len(states)) - discount * transition[taken]
        later = np.linalg.solve(own, sign * rewards[0][taken])
    assert len(policy) == (1 if horizon is None else horizon)
    for stage in reversed(range(len(policy))):
        offers = worths(stage, later)
        later = offers.max(1)
        np.testing.assert_allclose(offers[states, policy[stage]], later, atol=1e-6)
        assert np.isfinite(rewards[stage][states, policy[stage]]).all()
    np.testing.assert_allclose(value, later, atol=1e-6)


@given(seed=st.integers(0, 1 << 30), schedule=SCHEDULES, is_sparse=st.booleans())
def test_mdp(seed, schedule, is_sparse):
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(1, 12), rng.integers(1, 4)
    reward, transition = rng.normal(size=(states, actions)), chances(rng, states, actions, states)
    if actions > 1:
        ruled_out = np.arange(states), rng.integers(actions, size=states)
        reward[ruled_out] = math.inf if schedule["minimize"] else -math.inf
        transition[ruled_out] = 0
    terminal = terminals(rng, states, schedule["minimize"])
    stated = scipy.sparse.csc_array(transition.reshape(-1, states)) if is_sparse else transition
    plan = dp.mdp(reward, stated, terminal=terminal, **schedule).solve()
    assert_optimal(plan, [reward] * 5, transition, terminal, **schedule)


@given(seed=st.integers(0, 1 << 30), schedule=SCHEDULES)
def test_control(seed, schedule):
    rng, horizon = np.random.default_rng(seed), schedule["horizon"]
    conditions, levels = rng.integers(1, 4), rng.choice([1, 5, 33, 70])
    offsets = rng.permutation([0, *rng.integers(-levels - 1, levels + 2, rng.integers(5))])
    sides = [*([] if horizon is None else [horizon]), conditions, len(offsets), levels]
    reward = rng.normal(size=[side if rng.random() < 0.6 else 1 for side in sides])
    reward = reward.astype(rng.choice(["f4", "f8"]))
    noise = chances(rng, levels, levels) if rng.integers(2) else None
    exogenous = chances(rng, conditions, conditions) if conditions > 1 else None
    terminal = terminals(rng, (conditions, levels), schedule["minimize"])
    plan = dp.control(
        offsets,
        reward,
        levels=levels,
        noise=noise,
        exogenous=exogenous,
        terminal=terminal,
        **schedule,
    ).solve()

    targets = np.add.outer(np.arange(levels), offsets)
    moved = (np.eye(levels) if noise is None else noise)[targets.clip(0, levels - 1)]
    outside = np.eye(1) if exogenous is None else exogenous
    transition = np.einsum("km,lan->klamn", outside, moved)
    rewards = np.broadcast_to(reward, [1, *sides] if horizon is None else sides).swapaxes(2, 3)
    worst = math.inf if schedule["minimize"] else -math.inf
    rewards = np.where((targets >= 0) & (targets < levels), rewards.astype(float), worst)
    shape = conditions * levels, len(offsets)
    assert plan.value.shape == (conditions, levels)
    assert_optimal(
        plan,
        rewards.reshape(len(rewards), *shape),
        transition.reshape(*shape, -1),
        terminal,
        **schedule,
    )


def test_ties_go_to_the_first_action():
    plan = dp.control([2, -1, 0, 1], 0, levels=3, horizon=1).solve()
    assert plan.policy.tolist() == [[[0, 1, 1]]]


def test_probabilities_of_32_bits_need_only_add_up_as_well_as_those_can():
    thirds = np.full((3, 1, 3), 1 / 3, np.float32)
    assert dp.mdp(1, thirds, discount=0.5).solve().value == pytest.approx([2, 2, 2], rel=1e-9)
