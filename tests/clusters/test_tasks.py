import shutil
import stat
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from timevec import Corpus, TimeWord2Vec
from timevec.support.parcels import pack
from timevec.support.tasks import Runner, runner_of


@pytest.mark.parametrize("mmap", [True, False])
def test_a_parcel_holds_arrays_of_every_layout(tmp_path, mmap):
    matrix = np.arange(35, dtype=np.float32).reshape(5, 7)
    arrays = [matrix, matrix.T, matrix[:, ::2], matrix[:0], np.array(3), matrix > 9, np.array(["a", None])]
    opened = pack(arrays, tmp_path).open(mmap)
    for array, copy in zip(arrays, opened, strict=True):
        np.testing.assert_array_equal(copy, array, strict=True)
    assert not mmap or opened[0].ctypes.data % 64 == opened[5].ctypes.data % 64 == 0


def test_an_array_is_written_once_unless_it_changes(tmp_path):
    array = np.arange(100_000)
    pack(array, tmp_path, reuse=True)
    again = pack({"same": array}, tmp_path, reuse=True)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < array.nbytes + 2000
    np.testing.assert_array_equal(again.open()["same"], array)
    array[-1] = -1
    np.testing.assert_array_equal(pack(array, tmp_path, reuse=True).open(), array)


def test_a_parcel_that_was_changed_is_not_unpickled(tmp_path):
    parcel = pack("before", tmp_path)
    parcel.path.write_bytes(parcel.path.read_bytes().replace(b"before", b"after!"))
    with pytest.raises(ValueError, match="was changed"):
        parcel.open()


def test_a_mapped_corpus_goes_by_its_own_path(tmp_path):
    path = tmp_path / "saved.corpus"
    Corpus({1990: "one two three. " * 10_000, 2000: "four five"}).save(path)
    corpus = Corpus.load(path, mmap="r")
    parcel = pack(corpus, tmp_path)
    assert parcel.path.stat().st_size < 5000
    assert list(parcel.open().sentences()) == list(corpus.sentences())
    Corpus({1990: "one three two. " * 10_000, 2000: "four five"}).save(tmp_path / "other")
    (tmp_path / "other").replace(path)
    with pytest.raises(ValueError, match="not the file that was loaded"):
        parcel.open()
    path.unlink()
    with pytest.raises(FileNotFoundError, match=r"a worker cannot find .*saved.corpus; keep the corpus on"):
        parcel.open()


def test_results_come_in_order_with_their_warnings_and_errors(wire):
    def square(number):
        if number == 7:
            warnings.warn("seven", stacklevel=1)
        return 1 / (number - 20) * 0 + number**2

    with runner_of(1, wire) as runner:
        with pytest.warns(UserWarning, match="seven") as caught:
            assert list(runner.map(square, range(20), per_task=3)) == [n**2 for n in range(20)]
        assert len(caught) == 1
        with pytest.raises(ZeroDivisionError):
            list(runner.map(square, [19, 20]))
    assert not runner.folder.exists()
    assert list(Runner(2).map(abs, range(-300, 0))) == list(range(300, 0, -1))


def test_a_worker_that_cannot_see_the_folder_says_so_before_any_work(tmp_path):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *call):
            shutil.rmtree(tmp_path / "work")
            return super().submit(*call)

    with (
        Elsewhere() as executor,
        pytest.raises(FileNotFoundError, match=r"a worker cannot find .*work_folder=.*all workers share"),
        runner_of(1, executor, tmp_path / "work"),
    ):
        pytest.fail("the work began")


def test_a_task_may_use_the_runner_and_its_results_can_be_changed(wire):
    numbers = np.arange(200_000)
    with runner_of(2, wire) as runner:

        def halves(factor):
            return np.array(list(runner.map(lambda start: factor * numbers[start::2].sum(), [0, 1])))

        once, twice = runner.map(halves, [1, 2])
    once *= 2
    np.testing.assert_array_equal(once, twice)
    assert twice.sum() == 2 * numbers.sum()


def test_threads_hand_on_a_result_before_the_later_ones_are_done():
    may_end = threading.Event()
    results = Runner(2).map(lambda number: number == 0 or may_end.wait(60), range(4))
    assert next(results)
    may_end.set()
    assert all(results)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
@pytest.mark.parametrize("read", [Corpus.from_folder, Corpus.from_ngrams])
def test_all_that_is_put_in_the_work_folder_is_private(tmp_path, read):
    work, modes = tmp_path / "work", {}

    def look():
        modes.update({path: stat.S_IMODE(path.stat().st_mode) for path in work.iterdir()})

    class Looking(ThreadPoolExecutor):
        def submit(self, *call):
            look()
            return super().submit(*call)

    (tmp_path / "in").mkdir()
    (tmp_path / "in/1990.txt").write_text("a secret text")
    with Looking() as executor:
        corpus = read(tmp_path / "in", executor=executor, work_folder=work)
    look()
    assert "secret" in corpus.words
    assert modes
    assert not [path for path, mode in modes.items() if mode & 0o077]


@pytest.mark.parametrize("url", ["s3://bucket/work", Path("gs://bucket/work")])
def test_a_url_is_no_work_folder(wire, tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    Path("1990.txt").write_text("one two")
    corpus = Corpus({1990: "one two. " * 9, 2000: "two one. " * 9})
    for call, source in (Corpus.from_folder, "."), (Corpus.from_ngrams, "1990.txt"), (TimeWord2Vec, corpus):
        with pytest.raises(ValueError, match="work_folder must be a folder on a mounted file system"):
            call(source, executor=wire, work_folder=url)
    assert [path.name for path in tmp_path.iterdir()] == ["1990.txt"]
