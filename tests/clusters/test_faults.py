"""Workers that leave, are short of memory or have the wrong timevec, and a scheduler that dies."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client

import timevec as tv
from timevec.cli import main
from timevec.support.tasks import runner_of


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def n_tasks_held(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


@pytest.mark.parametrize("executor_of", [lambda client: client, Client.get_executor], ids=["client", "executor"])
def test_a_workers_death_repeats_only_its_current_task(client, tmp_path, executor_of):
    log, may_die = tmp_path / "log", tmp_path / "die"

    def note(number):
        with log.open("a") as file:
            print(number, file=file)
        if log.read_text().split()[11:] == [str(number)]:
            while not may_die.exists():
                time.sleep(0.02)
            psutil.Process().kill()
        return number

    with runner_of(1, executor_of(client)) as runner:
        results = runner.map(note, range(12))
        assert next(results) == 0
        wait_until(lambda: n_tasks_held(client) == 1)  # though the caller has not asked for the other results yet
        may_die.touch()
        assert list(results) == list(range(1, 12))
    runs = log.read_text().split()
    assert runs[12:] == [runs[11]]


def test_workers_that_each_live_for_a_few_tasks_finish_the_job(start_cluster, tmp_path):
    def work(number):
        with (tmp_path / "log").open("a") as file:
            print(os.getpid(), file=file)
        time.sleep(0.15)
        return number

    with start_cluster(1, lifetime="3s", lifetime_restart=True) as client, runner_of(1, client) as runner:
        assert list(runner.map(work, range(25))) == list(range(25))
    runs = (tmp_path / "log").read_text().split()
    assert len(set(runs)) > 1
    # As a worker retires, it may finish one task that nobody collects and begin another.
    assert len(runs) <= 25 + 2 * len(set(runs))


def test_an_error_takes_the_other_tasks_off_the_cluster(client, tmp_path):
    def fail_or_wait(number):
        while number and not (tmp_path / "end").exists():
            time.sleep(0.02)
        return 1 / number

    with runner_of(1, client) as runner, pytest.raises(ZeroDivisionError):
        list(runner.map(fail_or_wait, range(20)))
    wait_until(lambda: n_tasks_held(client) <= 1)  # the error's traceback may hold its own
    (tmp_path / "end").touch()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells mapped pages from a process's own")
def test_a_corpus_of_twice_the_workers_memory_limit_trains_and_the_limit_still_holds(start_cluster, tmp_path):
    limit, options = 300_000_000, {"vector_size": 16, "workers": 1, "progress": False}
    small, path = tv.evaluate.synthetic_corpus(2, 50_000, n_gradual=0).corpus, tmp_path / "large.corpus"
    n_copies = 2 * limit // (small.tokens.nbytes + small.sentence_starts.nbytes) + 1
    sentence_starts = np.append(0, np.tile(np.diff(small.sentence_starts), n_copies).cumsum())
    document_starts = np.linspace(0, len(sentence_starts) - 1, 2 * n_copies + 1).round().astype(int)
    periods = np.tile([0, 1], n_copies)
    arrays = np.tile(small.tokens, n_copies), sentence_starts, document_starts, periods
    tv.Corpus.from_arrays(small.words, *arrays, small.timeline).save(path)
    assert path.stat().st_size > 2 * limit
    base = tv.TimeWord2Vec(small, **options)

    def hoard(n_bytes):
        if not (tmp_path / "tried").exists():
            (tmp_path / "tried").touch()
            held = np.ones(n_bytes, np.uint8)
            wait_until(lambda: not held[0])  # for the nanny, that is
        return os.getpid()

    with start_cluster(1, memory_limit=limit) as client:
        (pid,) = client.run(os.getpid).values()
        model = tv.TimeWord2Vec(tv.Corpus.load(path, mmap="r"), base=base, groups="id", executor=client, **options)
        assert list(client.run(os.getpid).values()) == [pid]
        with runner_of(1, client) as runner:
            assert list(runner.map(hoard, [limit])) != [pid]
    path.unlink()
    assert set(model.most_changed(4).index) == {f"sudden{number}" for number in range(4)}


def test_a_worker_with_other_source_of_the_same_version_is_refused(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(tv.__file__).parent, tmp_path / "timevec", ignore=shutil.ignore_patterns("*.so"))
    with (copy / "support/checks.py").open("a") as file:
        file.write("# changed\n")
    monkeypatch.syspath_prepend(tmp_path)
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
        pytest.raises(RuntimeError, match=rf"a worker has timevec {tv.__version__} .* install the same version"),
        runner_of(1, pool),
    ):
        pytest.fail("the work began")


@contextmanager
def dask_command(name, *arguments, without_timevec):
    hide = "sys.modules['timevec'] = None;" if without_timevec else ""
    code = f"import sys; {hide} from distributed.cli.dask_{name} import main; main()"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-c", code, *arguments, *options]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def scheduler(tmp_path):
    """The process of a scheduler that has no timevec, and its address."""
    file = tmp_path / "scheduler.json"
    with dask_command("scheduler", "--port", "0", "--scheduler-file", file, without_timevec=True) as process:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield process, json.loads(file.read_text())["address"]


def worker_of(address, tmp_path, without_timevec=False):
    return dask_command("worker", address, "--no-nanny", "--local-directory", tmp_path, without_timevec=without_timevec)


def test_a_worker_without_timevec_is_named_and_the_scheduler_needs_none(scheduler, tmp_path):
    _, address = scheduler
    with Client(address, set_as_default=False) as client:
        with (
            worker_of(address, tmp_path, without_timevec=True),
            pytest.raises(RuntimeError, match=r"a worker lacks this version of timevec .* on every worker"),
            runner_of(1, client),
        ):
            pytest.fail("the work began")
        with worker_of(address, tmp_path), runner_of(1, client) as runner:
            assert list(runner.map(abs, [-1, -2])) == [1, 2]


def test_a_lost_scheduler_is_one_line_on_the_command_line(scheduler, tmp_path, monkeypatch, capsys):
    process, address = scheduler
    (tmp_path / "in").mkdir()
    (tmp_path / "in/1990.txt").write_text("one two")
    (tmp_path / "fatal.py").write_text(f"import psutil\ndef split(text):\n    psutil.Process({process.pid}).kill()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    with worker_of(address, tmp_path):
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(1)
        options = ["--scheduler", address, "--work-folder", "work", "--tokenizer", "fatal:split", "-q"]
        assert main(["train", "in", "-o", "model", *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("timevec: error: the cluster was lost (its tasks were cancelled)")
    assert not list(Path("work").iterdir())


def test_a_closed_client_and_a_broken_pool_say_so(client):
    with Client(client.scheduler.address, set_as_default=False) as closed:
        pass
    with pytest.raises(RuntimeError, match="the cluster was lost"), runner_of(1, closed):
        pytest.fail("the work began")
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
        runner_of(1, pool) as runner,
        pytest.raises(RuntimeError, match=r"the cluster was lost .*terminated abruptly"),
    ):
        list(runner.map(os._exit, [1]))
