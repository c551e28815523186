"""Stock control for ever: when to order and how much, under a random demand."""

import math

import dp_engine as dp
import numpy as np

ROOM, DISCOUNT = 60, 0.99
held, demand = np.arange(ROOM + 1), np.arange(25)
chance = np.array([8.0**asked / math.factorial(asked) for asked in demand.tolist()])
chance /= chance.sum()

# An order costs 30, and 1 a unit. Each unit that is left costs 0.3, and each that is missing 8.
left = np.maximum(held[:, None] - demand, 0)
daily = (0.3 * left + 8 * np.maximum(demand - held[:, None], 0)) @ chance
cost = (30 * (held > 0) + held)[:, None] + daily[np.minimum(held[:, None] + held, ROOM)]
sales = np.array([np.bincount(own, chance, ROOM + 1) for own in left])

shop = dp.control(held, cost, levels=ROOM + 1, noise=sales, discount=DISCOUNT, minimize=True)
plan = shop.solve()
[order], [value] = plan.policy, plan.value
low, target = held[order > 0].max(), order[0]
print(f"at {low} units or fewer, order up to {target}")

# With a fixed cost for an order, the best policy has just those two levels.
assert (order == np.where(held <= low, target - held, 0)).all()
followed = np.linalg.solve(np.eye(ROOM + 1) - DISCOUNT * sales[held + order], cost[order, held])
assert np.allclose(value, followed)
