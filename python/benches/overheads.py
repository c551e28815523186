"""Times the calls on a tiny model, and a batch on two threads against one."""

import functools
import timeit

import dp_engine as dp
import numpy as np

rng = np.random.default_rng(1)
emission, transition = rng.normal(size=(10, 5)), rng.normal(size=(5, 5))

print("ten layers and five states: a question, and that with the making of its model")
for question in dp.Model.best, dp.Model.witness, dp.Model.soft_best, dp.ArrayModel.gradient:
    alone = functools.partial(question, dp.chain(emission, transition))
    calls = alone, lambda question=question: question(dp.chain(emission, transition))
    times = [min(timeit.repeat(call, number=1000, repeat=15)) * 1e3 for call in calls]
    print(f"  {question.__name__:10} {times[0]:5.1f} µs {times[1]:5.1f} µs")

print("two threads against one")
chains = dp.chain(rng.normal(size=(2048, 40, 37)), rng.normal(size=(37, 37)))
tiny = dp.chain(rng.normal(size=(20_000, 10, 5)), transition)
warpings = dp.lattice([(1, 1), (1, 0), (0, 1)], arrival=rng.normal(size=(32, 300, 300)))
for name, ask in {
    "chain, witness": chains.witness,
    "chain, gradient": chains.gradient,
    "tiny chains, best": tiny.best,
    "lattice, gradient": warpings.gradient,
}.items():
    calls = [functools.partial(ask, threads=threads) for threads in (1, 2)]
    one, two = np.min(
        [[timeit.timeit(call, number=1) for call in calls] for _ in range(15)], axis=0
    )
    print(f"  {name:18} {two * 1e3:6.1f} ms / {one * 1e3:6.1f} ms = {two / one:.2f}")
