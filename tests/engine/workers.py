"""A real Dask cluster for the tests: worker processes of its own, every port on the loopback."""

import logging
from contextlib import contextmanager

import distributed


@contextmanager
def local_cluster(workers):
    """Gives a client, through which a test looks at the cluster."""
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def tasks_done(client, kind):
    """How many of FairDesk's tasks of that kind the workers have finished since the cluster started."""

    def count(dask_scheduler):
        return sum(
            key.startswith(f"fairdesk-{kind}") and to == "memory" for key, _, to, *_ in dask_scheduler.transition_log
        )

    return client.run_on_scheduler(count)
