"""A battery that trades power: its schedule at known prices, and its policy at uncertain ones."""

import dp_engine as dp
import numpy as np
from numpy.typing import NDArray

HOURS, LEVELS = 48, 21
charges = np.arange(-5, 6)
forecast = 50 + 25 * np.sin(np.arange(HOURS) * np.pi / 12)


def earnings(price: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give the reward for each charge at each price. A tenth is lost each way."""
    return -price[..., None] * np.where(charges > 0, charges / 0.9, charges * 0.9)


# The battery starts half full, and must end so.
half_full = np.where(np.arange(LEVELS) == LEVELS // 2, 0, -np.inf)
reward = earnings(forecast)[..., None]
schedule = dp.shifts(charges, reward, start=half_full, finish=half_full).witness()
assert np.isclose(schedule.value, reward[np.arange(HOURS), schedule.choices].sum())

# Now the price is the forecast plus a shock, which tends to persist.
shocks = np.array([-20, 0, 20])
persistence = np.array([[0.8, 0.2, 0], [0.1, 0.8, 0.1], [0, 0.2, 0.8]])
rewards = earnings(forecast[:, None] + shocks)
plan = dp.control(
    charges,
    rewards[..., None],
    levels=LEVELS,
    exogenous=persistence,
    horizon=HOURS,
    terminal=half_full,
).solve()
expected = plan.value[1, LEVELS // 2]
print(f"the schedule earns {schedule.value:.0f}, and the policy expects {expected:.0f}")

# Following the policy earns what it expects, and a policy can do all that a schedule can.
rng = np.random.default_rng(0)
shock, level, earned = np.full(20_000, 1), np.full(20_000, LEVELS // 2), np.zeros(20_000)
for hour in range(HOURS):
    action = plan.policy[hour, shock, level]
    earned, level = earned + rewards[hour, shock, action], level + charges[action]
    shock = (rng.random((len(shock), 1)) > persistence.cumsum(1)[shock]).sum(1)
assert (level == LEVELS // 2).all()
assert np.isclose(earned.mean(), expected, rtol=0.02)
assert expected > schedule.value
