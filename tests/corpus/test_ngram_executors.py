import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import psutil
import pytest
from corpus_checks import assert_same
from distributed import Client, LocalCluster
from ngram_files import made_up_counts, write_shards

from timevec import Corpus
from timevec.corpus.ngrams.shards import Scan

N_SHARDS = 8


class Counting(ThreadPoolExecutor):
    submitted = 0

    def submit(self, *arguments):
        self.submitted += 1
        return super().submit(*arguments)


@pytest.fixture
def shards(tmp_path):
    return write_shards(tmp_path / "shards", made_up_counts(), 2020, N_SHARDS)


def test_a_process_pool_gives_the_same_corpus(shards):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert_same(
            Corpus.from_ngrams(shards, per_period=500, executor=pool), Corpus.from_ngrams(shards, per_period=500)
        )


def test_dask_with_a_worker_killed_midway_gives_the_same_corpus(shards, tmp_path):
    marker = tmp_path / "killed"

    def arm():
        whole = Scan.__call__

        def die_once_with_a_shard_half_written(scan, shard, output):
            if scan.bounds is not None and shard.name == "shard-4.gz" and not marker.exists():
                marker.touch()
                output.with_name(".timevec-unfinished.shard").write_text("half")
                psutil.Process().kill()
            whole(scan, shard, output)

        Scan.__call__ = die_once_with_a_shard_half_written

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path / "dask", **options) as cluster,
        Client(cluster) as client,
    ):
        client.run(arm)
        corpus = Corpus.from_ngrams(shards, per_period=500, executor=client, work_folder=tmp_path / "work")
        again = Corpus.from_ngrams(shards, per_period=500, executor=client.get_executor())
    assert marker.exists()
    assert_same(corpus, Corpus.from_ngrams(shards, per_period=500))
    assert_same(again, corpus)
    assert not list((tmp_path / "work").iterdir())


def test_a_killed_script_with_no_main_guard_resumes_where_it_stopped(shards, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    script, last = tmp_path / "script.py", sorted(shards, key=lambda shard: -shard.stat().st_size)[-1]
    script.write_text(f"""
import time
from timevec import Corpus
from timevec.corpus.ngrams.shards import Scan
from timevec.corpus.ngrams.shards import Scan

scan = Scan.__call__
def stall(self, shard, *rest):
    if self.bounds is not None and shard.name == {last.name!r}:
        time.sleep(60)
    scan(self, shard, *rest)
Scan.__call__ = stall
Corpus.from_ngrams({str(shards[0].parent)!r}, per_period=500)
""")
    with subprocess.Popen([sys.executable, script], env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while len(list(scratch.glob("*/[!.]*.shard"))) < 2 * N_SHARDS - 1 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with Counting() as executor:
        resumed = Corpus.from_ngrams(shards, per_period=500, executor=executor)
    assert executor.submitted == 1
    assert not list(scratch.iterdir())
    assert_same(resumed, Corpus.from_ngrams(shards, per_period=500))


def test_after_an_error_only_unread_and_changed_shards_are_read(shards, tmp_path):
    work, whole = tmp_path / "work", shards[0].read_bytes()
    shards[0].write_bytes(whole[:20])
    with Counting(1) as executor, pytest.raises(ValueError, match="shard-0") as caught:
        Corpus.from_ngrams(shards, executor=executor, work_folder=work)
    assert str(work) in caught.value.__notes__[0]
    shards[0].write_bytes(whole)
    shards[1].write_bytes(shards[2].read_bytes())
    with Counting(1) as executor:
        assert_same(Corpus.from_ngrams(shards, executor=executor, work_folder=work), Corpus.from_ngrams(shards))
    assert executor.submitted == 2
    assert not list(work.iterdir())


def test_a_worker_that_cannot_see_the_work_folder_says_so(shards, tmp_path):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *call):
            shutil.rmtree(tmp_path / "work", ignore_errors=True)
            return super().submit(*call)

    with Elsewhere() as executor, pytest.raises(FileNotFoundError, match=r"work_folder=.*all workers share"):
        Corpus.from_ngrams(shards, executor=executor, work_folder=tmp_path / "work")


@pytest.mark.skipif(not hasattr(os, "getuid") or os.getuid() != 0, reason="only root can give a folder away")
def test_another_users_folder_of_shards_is_not_resumed(shards, tmp_path):
    shards[0].write_bytes(shards[0].read_bytes()[:20])
    with Counting(1) as executor, pytest.raises(ValueError, match="shard-0"):
        Corpus.from_ngrams(shards, executor=executor, work_folder=tmp_path / "work")
    os.chown(*(tmp_path / "work").iterdir(), 1234, -1)
    with pytest.raises(PermissionError, match="belongs to another user"):
        Corpus.from_ngrams(shards, work_folder=tmp_path / "work")
