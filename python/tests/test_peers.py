"""Agreement with hmmlearn, dtaidistance and QuantEcon, on examples from their documentation."""

import math

import dp_engine as dp
import numpy as np
import pytest
from dtaidistance import dtw
from hmmlearn import hmm
from quantecon.markov import DiscreteDP, backward_induction
from scipy.stats import multivariate_normal


def test_hmmlearn_sampling_from_and_decoding_an_hmm():
    theirs = hmm.GaussianHMM(4, "full")
    theirs.startprob_ = np.array([6, 3, 1, 0]) / 10
    theirs.transmat_ = np.array([[7, 2, 0, 1], [3, 5, 2, 0], [0, 3, 5, 2], [2, 0, 2, 6]]) / 10
    theirs.means_ = np.array([[0.0, 0], [0, 11], [9, 10], [11, -1]])
    theirs.covars_ = np.tile(np.eye(2) / 2, (4, 1, 1))
    points, _ = theirs.sample(500, random_state=0)
    # The example's states are so far apart that none is in doubt, so the points are also blurred.
    for seen in points, points + np.random.default_rng(0).normal(0, 4, points.shape):
        emission = np.transpose(
            [multivariate_normal(own, 0.5).logpdf(seen) for own in theirs.means_]
        )
        with np.errstate(divide="ignore"):
            ours = dp.chain(emission, np.log(theirs.transmat_), start=np.log(theirs.startprob_))
        (value, states), (likelihood, gradients) = theirs.decode(seen), ours.gradient()
        assert ours.witness().path.tolist() == states.tolist()
        assert [ours.best(), likelihood] == pytest.approx([value, theirs.score(seen)], rel=1e-12)
        np.testing.assert_allclose(gradients["emission"], theirs.predict_proba(seen), atol=1e-9)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([0, 0, 1, 2, 1, 0, 1, 0, 0], [0, 1, 2, 0, 0, 0, 0, 0, 0]),
        ([0, 0, 1, 2, 1, 0, 1, 0, 0, 2, 1, 0, 0], [0, 1, 2, 3, 1, 0, 0, 0, 2, 1, 0, 0, 0]),
    ],
)
def test_dtaidistance_distances_and_paths(first, second):
    cost, steps = np.subtract.outer(first, second) ** 2, [(1, 1), (1, 0), (0, 1)]
    for band in None, 0, 1, 3:
        ours = dp.lattice(steps, arrival=cost, band=band, minimize=True)
        window = None if band is None else band + 1
        assert math.sqrt(ours.best()) == pytest.approx(dtw.distance(first, second, window=window))
    top = dp.lattice(steps, arrival=cost, minimize=True).top(5000)
    best = [own.path.tolist() for own in top if own.value == top[0].value]
    assert [list(cell) for cell in dtw.warping_path(first, second)] in best


def test_quantecon_discrete_dp():
    reward = [[5, 10], [-1, -math.inf]]
    transition = [[(0.5, 0.5), (0, 1)], [(0, 1), (0.5, 0.5)]]
    theirs = DiscreteDP(reward, transition, 0.95)
    solved, plan = (
        theirs.solve("policy_iteration"),
        dp.mdp(reward, transition, discount=0.95).solve(),
    )
    assert plan.policy.tolist() == solved.sigma.tolist() == [0, 0]
    np.testing.assert_allclose(plan.value, solved.v, rtol=1e-8)
    values, policies = backward_induction(theirs, 6)
    plan = dp.mdp(reward, transition, discount=0.95, horizon=6).solve()
    assert plan.policy.tolist() == policies.tolist()
    np.testing.assert_allclose(plan.value, values[0], rtol=1e-12)
