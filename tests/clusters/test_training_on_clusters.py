import numpy as np
import pandas as pd
import psutil
import pytest

import timevec as tv

SMALL = {"vector_size": 20, "epochs": 2, "workers": 1, "progress": False}


@pytest.fixture(scope="module")
def corpus():
    return tv.evaluate.synthetic_corpus(4, 20_000).corpus


@pytest.fixture(scope="module")
def alone(corpus):
    return tv.TimeWord2Vec(corpus, **SMALL)


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr("timevec.contexts.counting._TASK_TOKENS", 30_000)
    monkeypatch.setattr("timevec.changes.engine._BATCHES_IN_A_TASK", 1)


def assert_same_findings(model, other):
    assert model.word_vectors.moves.any()
    pd.testing.assert_frame_equal(model.most_changed(1000), other.most_changed(1000), check_exact=True)
    for period in range(len(model.periods)):
        np.testing.assert_array_equal(model.word_vectors.at(period), other.word_vectors.at(period))
    assert model.result.extras.keys() == other.result.extras.keys()
    for name, array in model.result.extras.items():
        np.testing.assert_array_equal(array, other.result.extras[name])


def test_the_findings_are_those_of_one_machine_and_only_paths_are_sent(corpus, alone, wire, tmp_path):
    model = tv.TimeWord2Vec(corpus, executor=wire, work_folder=tmp_path, **SMALL)
    assert_same_findings(model, alone)
    assert model.losses == alone.losses
    assert len(wire.sizes) > 40
    assert max(wire.sizes) < 2000
    assert model.executor is None
    assert not list(tmp_path.iterdir())


def test_a_killed_dask_worker_costs_only_its_task(corpus, alone, client, tmp_path):
    corpus.save(tmp_path / "saved.corpus")
    executor, marker, submitted = client.get_executor(), tmp_path / "killed", []
    submit = executor.submit

    def run(number, function, *arguments):
        result = function(*arguments)
        if number == 20 and not marker.exists():
            marker.touch()
            psutil.Process().kill()
        return result

    executor.submit = lambda *call: submitted.append(call) or submit(run, len(submitted), *call)
    model = tv.TimeWord2Vec(tv.Corpus.load(tmp_path / "saved.corpus", mmap="r"), executor=executor, **SMALL)
    assert marker.exists()
    assert_same_findings(model, alone)


def test_what_cannot_use_an_executor_says_so(corpus, wire, tmp_path):
    with pytest.raises(TypeError, match="executor must be a Dask Client or"):
        tv.TimeWord2Vec(executor="tcp://scheduler:8786")
    with pytest.raises(ValueError, match="online solver trains on one machine"):
        tv.TimeWord2Vec(corpus, solver="online", executor=wire)
    with pytest.raises(ValueError, match="work_folder= is for the workers of an executor"):
        tv.TimeWord2Vec(corpus, work_folder=tmp_path)
