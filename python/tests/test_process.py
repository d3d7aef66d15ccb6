"""Living in a notebook and in a pool: threads, signals, progress, panics, pickles and forks."""

import copy
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from dask.distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from tqdm import tqdm

import tutte
from tutte import Graph, _core

ENDLESS = {"iterations": 2**62}
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it has no fork, and no signal to send")


@pytest.fixture
def ring():
    return Graph.from_edges(np.arange(999), (np.arange(999) + 1) % 999)


def test_an_exception_from_the_callback_stops_the_call(ring):
    with pytest.raises(ZeroDivisionError):
        tutte.pagerank(ring, progress=lambda _: 1 / 0, **ENDLESS)
    assert tutte.components(ring).count == 1


def test_a_call_frees_the_gil(ring):
    # The call ends only by what this thread does while it runs.
    has_begun, is_over = threading.Event(), threading.Event()

    def progress(_):
        has_begun.set()
        if is_over.is_set():
            raise InterruptedError

    with ThreadPoolExecutor() as pool:
        endless = pool.submit(tutte.pagerank, ring, progress=progress, **ENDLESS)
        has_begun.wait()
        assert tutte.assign([[3]]).cost == 3
        is_over.set()
        assert isinstance(endless.exception(), InterruptedError)


def test_a_time_limit_gives_the_best_so_far(ring):
    assert tutte.pagerank(ring, time_limit=0.05, **ENDLESS).status == "time_limit"


def test_progress_drives_tqdm_on_the_callers_thread(ring):
    threads = set()
    with tqdm(total=1.0, disable=False) as bar:

        def progress(now):
            threads.add(threading.current_thread())
            bar.update(now.fraction - bar.n)

        tutte.pagerank(ring, iterations=200, progress=progress)
    assert bar.n == pytest.approx(1) and threads == {threading.current_thread()}


@on_unix
def test_ctrl_c_interrupts_and_the_device_goes_on(script, tmp_path):
    printed = script(f"""
        import os, signal, threading
        import numpy as np, tutte
        ring = tutte.Graph.from_edges([0, 1], [1, 0])
        chain = tutte.Graph.from_edges(np.arange(10**6), np.arange(10**6) + 1, undirected=True)
        os.mkfifo(pipe := {str(tmp_path / "never.csv")!r})
        for endless in (
            lambda: tutte.pagerank(ring, iterations=2**62),
            lambda: tutte.betweenness(chain),
            lambda: tutte.read_graph(pipe),
        ):
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                endless()
            except KeyboardInterrupt:
                print(tutte.distances(ring, 0).distances)
    """)
    assert printed == "[0. 1.]\n" * 3


@pytest.mark.parametrize("is_brief", [True, False])
def test_a_panic_is_an_exception(ring, is_brief):
    with pytest.raises(RuntimeError, match="bug.*on purpose"):
        _core.panic_in_a_call(ring._call().core, is_brief)
    assert tutte.components(ring).count == 1


def test_a_call_wakes_a_device_that_has_gone_to_sleep(ring):
    for _ in range(2):
        time.sleep(0.6)
        assert tutte.components(ring).count == tutte.assign([[1]]).cost == 1


def test_an_array_that_another_thread_changes_is_harmless(rng):
    costs, ends, is_over = rng.random((300, 300)), rng.integers(0, 50, (2, 100_000)), threading.Event()

    def vandalise():
        while not is_over.is_set():
            costs[7], ends[:, ::3] = np.nan, 2**40
            costs[7], ends[:, ::3] = 0.5, 1
            try:
                costs.resize((1, 1), refcheck=False)
                costs.resize((300, 300), refcheck=False)
            except ValueError:
                pass

    (vandal := threading.Thread(target=vandalise)).start()
    for _ in range(20):
        try:
            columns = tutte.assign(costs).column_of_row
            assert sorted(columns) == list(range(len(columns)))
            assert Graph.from_edges(*ends, vertex_count=50).out_degrees().sum() == 100_000
        except ValueError:
            pass
    is_over.set()
    vandal.join()


def test_inputs_and_results_pickle(matrix):
    def again(value):
        return pickle.loads(pickle.dumps(value))

    graph = Graph.from_ids(["a", "b"], ["b", "c"], [2, -1])
    for twin in (again(again(graph)), copy.deepcopy(graph)):
        assert tutte.signed_distances(twin, "a").distances.tolist() == [0, 2, 1]
        assert twin.device == graph.device
    ranks = tutte.pagerank(Graph(matrix))
    assert_array_equal(tutte.pagerank(again(Graph(matrix))).scores, again(ranks).scores)
    assert tutte.route(again(tutte.Grid([[1, 2]])), (0, 0), (0, 1)).cost == 2
    assert again(tutte.assign(again(tutte.Costs.manhattan([[0]], [[3]])))).cost == 3
    assert again(tutte.Pattern.house()) == tutte.Pattern.house()
    assert again(tutte.multi_assign(again(tutte.MultiCosts.pairwise([[[4]]])))).cost == 4


@on_unix
def test_a_fork_works_before_the_first_call_and_says_what_to_do_after(script):
    printed = script("""
        import multiprocessing, warnings
        import tutte

        def count(graph):
            return tutte.components(graph).count

        def pooled(method, graph):
            with multiprocessing.get_context(method).Pool(2) as pool:
                try:
                    return pool.map(count, [graph] * 3)
                except RuntimeError as error:
                    return "'spawn'" in str(error)

        if __name__ == "__main__":
            warnings.simplefilter("ignore", DeprecationWarning)
            print(pooled("fork", [[1]]))
            graph = tutte.Graph([[1]])
            print(pooled("fork", graph), pooled("spawn", graph))
    """)
    assert printed == "[1, 1, 1]\nTrue [1, 1, 1]\n"


def test_batches_spread_over_a_dask_cluster(rng, matrix):
    batches, graph = rng.random((4, 5, 12, 12)), Graph(matrix)
    with Client(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        found = client.gather(client.map(tutte.assign, list(batches)))
        shared = client.scatter(graph, broadcast=True)
        rows = client.gather([client.submit(tutte.distances, shared, source) for source in range(4)])
    assert_allclose([own.cost for own in found], [tutte.assign(batch).cost for batch in batches])
    assert_array_equal([own.distances for own in rows], tutte.distance_matrix(graph, range(4)).distances)


def test_auto_keeps_small_work_on_the_cpu_and_a_named_device_is_used(script):
    program = (
        "import tutte\ntry: print(tutte.Graph([[1]]).device)\nexcept tutte.DeviceError: print('refused')"
    )
    assert script(program, TUTTE_DEVICE=None) == "cpu\n"
    assert script(program, TUTTE_DEVICE="cuda:99") == "refused\n"
