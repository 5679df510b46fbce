"""A `TimeWord2Vec` and the result that it holds serve alike."""

import inspect
import pydoc

import numpy as np
import pandas as pd
import pytest
from small_models import CORPUS, PLANTED, QUICK, SOLVERS, assert_same_vectors, trained

import timevec as tv
from timevec import TemporalVectors, TimeWord2Vec, baselines, evaluate
from timevec.vectors import result_of


def test_the_model_has_every_query_and_attribute_of_its_result():
    model = trained("fused")
    assert isinstance(model.result, TemporalVectors) and not isinstance(model, TemporalVectors)
    for name in (name for name in dir(model.result) if not name.startswith("_")):
        ours, theirs = getattr(model, name), getattr(model.result, name)
        if inspect.ismethod(theirs):
            if name == "update":  # it returns a model of its own class
                assert list(inspect.signature(ours).parameters) == list(inspect.signature(theirs).parameters)
                continue
            assert (inspect.signature(ours), ours.__doc__) == (inspect.signature(theirs), theirs.__doc__), name
        else:
            assert ours is theirs or ours == theirs, name
    assert "Keep only words whose ``q_value``" in pydoc.render_doc(TimeWord2Vec)


@pytest.mark.parametrize(
    "use",
    [
        baselines.split_change,
        lambda model: evaluate.score_planted(model, PLANTED.truth),
        evaluate.discovery_share,
        lambda model: tv.examples(model, CORPUS, "sudden0"),
    ],
)
def test_what_takes_a_model_takes_either(use):
    assert str(use(trained("fused"))) == str(use(trained("fused").result))


def test_what_is_no_model_is_refused_as_such():
    with pytest.raises(TypeError, match=r"model must be a TimeWord2Vec.*got KeyedVectors"):
        result_of(trained("online").wv)


def test_training_again_leaves_nothing_of_the_last_result():
    model = TimeWord2Vec(CORPUS, solver="online", epochs=1, seed=2, **QUICK)
    first, ranking = model.result, model.most_changed()
    assert model.wv.vectors.any() and model.syn1neg.any() and model.word_deltas.any()
    model.init_weights()
    model.seed = 1
    model.train(CORPUS, epochs=trained("online").epochs)
    assert_same_vectors(model, trained("online"))
    np.testing.assert_array_equal(model.wv.vectors, trained("online").wv.vectors)
    np.testing.assert_array_equal(model.syn1neg, trained("online").syn1neg)
    pd.testing.assert_frame_equal(first.most_changed(), ranking)


def test_every_word_that_is_found_moves_and_fdr_is_saved(tmp_path):
    lax, usual = TimeWord2Vec(CORPUS, fdr=0.9, **QUICK), trained("fused")
    assert lax.word_vectors.moves.sum() > usual.word_vectors.moves.sum()
    for model in lax, usual:
        is_evident = (model.changes.q_value <= model.fdr) | (model.changes.columns["p_value"] <= 0.05)
        np.testing.assert_array_equal(model.word_vectors.moves, is_evident)
    lax.save(tmp_path / "model")
    for model in lax, tv.load(tmp_path / "model"), TimeWord2Vec.load(tmp_path / "model"):
        assert model.fdr == 0.9
        assert model.summary()["changes with q ≤ 0.9"] == str(len(lax.most_changed(None, max_q=0.9)))
    with pytest.raises(ValueError, match="fdr belongs to solver='fused'"):
        TimeWord2Vec(solver="online", fdr=0.1)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_loaded_model_is_the_same_base_as_the_model_itself(solver, tmp_path):
    trained("online").save(tmp_path / "model")
    options = QUICK | {"solver": solver, "epochs": 1}
    model = TimeWord2Vec(CORPUS, base=tv.load(tmp_path / "model"), checkpoint=tmp_path / "state", **options)
    assert_same_vectors(model, TimeWord2Vec(CORPUS, base=trained("online"), **options))
    assert model.parameters["base"] == "TemporalVectors"


@pytest.mark.parametrize("method", [baselines.sequential, baselines.compass, baselines.aligned])
def test_a_baseline_starts_from_any_model_with_context_vectors(method):
    held, whole = (
        method(CORPUS, base=base, epochs=1, **QUICK) for base in (trained("online").result, trained("online"))
    )
    np.testing.assert_array_equal(held.word_vectors.at(-1), whole.word_vectors.at(-1))
    if method is baselines.aligned:
        for train in TimeWord2Vec, baselines.compass:
            with pytest.raises(ValueError, match=r"base has no context vectors, as its method \(procrustes\)"):
                train(CORPUS, base=held, **QUICK)
    else:
        np.testing.assert_array_equal(TimeWord2Vec.pretrain(CORPUS, held, **QUICK).syn1neg, held.context_vectors.at(-1))
