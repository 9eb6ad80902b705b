import socket
import sys
import threading
import time
from collections import Counter

import pandas as pd
import psutil
import pytest

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.base import CancelledError, FairDeskError, Progress
from fairdesk.engine.policies.models import dask_runner, tree_model
from fairdesk.engine.policies.models.cluster import runner_at
from fairdesk.engine.policies.models.store import ThreadRunner, wait_for
from fairdesk.engine.policies.models.training import ModelSpec
from fairdesk.engine.run import run_from_file
from fairdesk.engine.study import save_study
from tests.engine.lender import REPAIR, loans, study_of, written
from tests.engine.remedies.lending import set_up, simulate
from tests.engine.workers import local_cluster, tasks_done

pytestmark = pytest.mark.slow

SWEEPS = {"cost_sweep": {"costs": list(range(1, 13))}, "fairness_sweep": {"cost": 4, "factors": [2, 3, 4, 5, 6, 7]}}
ENDLESS = ModelSpec("article", rounds=10**7)


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as client:
        yield client


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return study_of(
        "trained", written(loans(), tmp_path_factory.mktemp("lender") / "loans.csv"), repair=REPAIR | SWEEPS
    )


@pytest.fixture(scope="module")
def local(study):
    return fairdesk.run_study(study)


@pytest.fixture(scope="module")
def rows():
    context = set_up(simulate(2000))
    return context.trainer.job(context.roles.blind).rows


@pytest.fixture
def own_port():
    """A loopback port that is ours, and on which nothing listens yet."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield port


def address_of(port):
    return f"tcp://127.0.0.1:{port.getsockname()[1]}"


def assert_same_tables(results, expected):
    tables = fairdesk.result_tables(results)
    assert results.complete
    for name, table in fairdesk.result_tables(expected).items():
        pd.testing.assert_frame_equal(tables[name], table, check_exact=True, obj=name)


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def kill(cluster, count):
    """As a crash would. These are the test's own workers, and their nannies start new ones."""
    cluster.wait_for_workers(2)
    for nanny in list(cluster.cluster.workers.values())[:count]:
        psutil.Process(nanny.pid).kill()


@pytest.mark.parametrize("threads", [1, 5])
def test_the_tables_do_not_depend_on_the_number_of_threads(study, local, threads, monkeypatch):
    monkeypatch.setattr(tree_model, "CORES", threads)
    assert_same_tables(run_from_file(study, Progress(), ThreadRunner(threads)).results, local)


def test_a_cluster_gives_the_same_tables_and_keeps_nothing(study, local, cluster):
    before = tasks_done(cluster, "fit")
    assert_same_tables(fairdesk.run_study(study, cluster=cluster.scheduler.address), local)
    assert tasks_done(cluster, "fit") - before >= 12 + 6 + 2
    eventually(lambda: not any(cluster.run(lambda dask_worker: len(dask_worker.data)).values()))


def test_the_command_line_takes_a_cluster(study, cluster, tmp_path):
    save_study(study.model_copy(update={"repair": None}), path := tmp_path / "study.toml")
    before = tasks_done(cluster, "fit")
    for folder, more in (("here", []), ("there", ["--cluster", cluster.scheduler.address])):
        assert main(["run", str(path), "--out", str(tmp_path / folder), "--export", "csv", *more]) == 0
    assert tasks_done(cluster, "fit") > before
    assert (tmp_path / "there" / "groups.csv").read_bytes() == (tmp_path / "here" / "groups.csv").read_bytes()


def test_the_rows_reach_each_worker_once(rows, cluster):
    def arrivals(dask_worker):
        return Counter(line[0] for line in dask_worker.state.log if line[1:2] == ("put-in-memory",))

    with runner_at(cluster.scheduler.address) as runner:
        handle = runner.share(rows)
        assert runner.share(rows) == handle
        for future in [runner.submit(handle, ModelSpec("article", 80, cost=cost)) for cost in range(1, 31)]:
            future.result()
        counts = [[arrived[part.key] for part in handle] for arrived in cluster.run(arrivals).values()]
    assert counts == [[1, 1, 1], [1, 1, 1]]


@pytest.mark.parametrize("killed", [1, 2])
def test_workers_killed_in_a_sweep_lose_nothing(study, local, cluster, killed):
    cluster.wait_for_workers(2)
    before, struck = set(cluster.nthreads()), []

    def strike(status):
        if status.task.key == "method.cost_sweep" and status.done == 1 and not struck:
            struck.append(kill(cluster, killed))

    with runner_at(cluster.scheduler.address) as runner:
        assert_same_tables(run_from_file(study, Progress(strike), runner).results, local)
    eventually(lambda: len(set(cluster.nthreads()) - before) == killed)


def test_cancelling_stops_the_fits_on_the_workers(rows, cluster):
    def busy():
        return any(cluster.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    with runner_at(cluster.scheduler.address) as runner:
        handle = runner.share(rows)
        runner.submit(handle, ModelSpec("article", 1)).result()
        runner.submit(handle, ENDLESS)
        eventually(busy)
    eventually(lambda: not busy())


def test_another_version_on_the_workers_is_refused(cluster, monkeypatch):
    class Newer:
        """Pickled, it is the real function."""

        def __call__(self, package):
            return "99.0"

        def __reduce__(self):
            return getattr, (sys.modules["importlib.metadata"], "version")

    monkeypatch.setattr(dask_runner, "version", Newer())
    with pytest.raises(FairDeskError, match=r"must have fairdesk 99\.0"), runner_at(cluster.scheduler.address):
        pass


@pytest.mark.parametrize("loss", ["scheduler", "workers"])
def test_a_cluster_that_stops_in_mid_run_is_reported(rows, loss, monkeypatch):
    monkeypatch.setattr(dask_runner, "SECONDS_WITHOUT_WORKERS", 1.0)
    with local_cluster(1) as own, runner_at(own.scheduler.address) as runner:
        future = runner.submit(runner.share(rows), ENDLESS)
        if loss == "workers":
            own.cluster.scale(0)
        else:
            own.sync(own.cluster.scheduler.close)
        with pytest.raises(FairDeskError, match="stopped before the work was done"):
            wait_for(future, Progress())


def test_a_cluster_with_no_workers_is_reported():
    with (
        local_cluster(0) as own,
        pytest.raises(FairDeskError, match="has no workers"),
        runner_at(own.scheduler.address),
    ):
        pass


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_that_does_not_answer_is_reported(study, own_port, listening, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(dask_runner, "SECONDS_TO_ANSWER", 1)
    if listening:
        own_port.listen()
    save_study(study, path := tmp_path / "study.toml")
    assert main(["run", str(path), "--out", str(tmp_path / "out"), "--cluster", address_of(own_port)]) == 2
    assert capsys.readouterr().err.startswith(f"No cluster answers at {address_of(own_port)}.")
    assert not (tmp_path / "out").exists()


def test_connecting_can_be_cancelled(own_port):
    progress = Progress()
    threading.Timer(0.2, progress.cancel).start()
    with pytest.raises(CancelledError), runner_at(address_of(own_port), progress):
        pass


@pytest.mark.parametrize("address", ["", " ", "no port", "tcp://", "127.0.0.1:99999", "tcp://127.0.0.1:port"])
def test_what_is_no_address_is_refused_before_any_connection(address, monkeypatch):
    monkeypatch.setattr(dask_runner, "_client", pytest.fail)
    with pytest.raises(FairDeskError, match="tcp://HOST:PORT"), runner_at(address):
        pass


def test_without_the_extra_the_message_says_how_to_install_it(own_port, monkeypatch):
    monkeypatch.delitem(sys.modules, dask_runner.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(FairDeskError, match=r"pip install .*\[cluster\]"), runner_at(address_of(own_port)):
        pass
