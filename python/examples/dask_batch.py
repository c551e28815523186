"""A batch that is too large for one machine, on Dask.

Each worker makes and solves its own part of the batch, and only the results travel. For a real
cluster, give `Client` the address of its scheduler.
"""

import dp_engine as dp
import numpy as np
from distributed import Client, LocalCluster

PARTS = 8


def load(part: int) -> dp.ArrayModel:
    """Make one part of the batch. A real program would read it from a file."""
    transition = np.random.default_rng(0).normal(size=(10, 10))
    return dp.chain(np.random.default_rng(part + 1).normal(size=(50, 30, 10)), transition)


if __name__ == "__main__":
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        # Dask has a process for each core, so each question takes one thread.
        models = client.map(load, range(PARTS))
        witnesses = client.map(dp.Model.witness, models, threads=1)
        gradients = client.map(dp.ArrayModel.gradient, models, wrt=["transition"], threads=1)
        best = [own for part in client.gather(witnesses) for own in part]
        changes = sum(part["transition"] for _, part in client.gather(gradients))

        # A model can travel too, whole or as some of its instances.
        first_two = client.submit(dp.Model.witness, load(0)[:2]).result()

    print(f"{len(best)} instances, with {changes.sum():.0f} changes of state")
    assert best == [own for part in range(PARTS) for own in load(part).witness()]
    assert first_two == best[:2]
    assert np.allclose(changes, sum(load(own).gradient()[1]["transition"] for own in range(PARTS)))
