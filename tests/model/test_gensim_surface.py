"""Everything that gensim's Word2Vec offers either works or is refused with a reason."""

import inspect

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import RULE_DEFAULT, RULE_KEEP
from small_models import CORPUS, QUICK, SOLVERS, assert_same_vectors, trained

from timevec import TimeWord2Vec
from timevec.model import NotTrainedError
from timevec.model.gensim_surface import FIXED_PARAMETERS

REFUSED = [
    *("add_null_word", "create_binary_tree", "make_cum_table", "prepare_vocab", "prepare_weights", "scan_vocab"),
    *("score", "update_weights"),
]
SUPPORTED = [
    *("add_lifecycle_event", "build_vocab", "build_vocab_from_freq", "estimate_memory", "get_latest_training_loss"),
    *("init_sims", "init_weights", "load", "predict_output_word", "reset_from", "save", "seeded_vector", "train"),
]


def untrained(**parameters):
    return TimeWord2Vec(**QUICK | {"solver": "online"} | parameters)


def test_every_public_method_and_parameter_is_accounted_for():
    assert issubclass(TimeWord2Vec, Word2Vec)
    assert sorted(REFUSED + SUPPORTED) == [name for name in dir(Word2Vec) if not name.startswith("_")]
    theirs, ours = (
        {*inspect.signature(model).parameters, *inspect.signature(model.train).parameters}
        for model in (Word2Vec, TimeWord2Vec)
    )
    assert theirs - ours - {"kwargs"} | {"corpus_file"} == {"sentences", *FIXED_PARAMETERS}


@pytest.mark.parametrize("name", REFUSED)
def test_a_method_without_meaning_here_is_refused_with_a_reason(name):
    with pytest.raises(NotImplementedError, match=rf"does not support {name}: \w+ \w+"):
        getattr(trained("online"), name)()


def test_training_in_gensims_steps_gives_the_same_model():
    model = untrained(epochs=1, sg=1, hs=0)
    model.build_vocab(CORPUS, keep_raw_vocab=True)
    assert model.wv.index_to_key == model.words and model.wv.vector_size == 16
    assert model.wv.get_vecattr("the", "count") == model.raw_vocab["the"] == CORPUS.counts_of(["the"]).sum()
    assert (model.corpus_count, model.corpus_total_words) == (18_000, 180_000)

    model.train(CORPUS, total_examples=model.corpus_count, epochs=trained("online").epochs, report_delay=1.0)
    assert_same_vectors(model, trained("online"))
    assert_same_vectors(model, untrained(sentences=CORPUS))
    np.testing.assert_array_equal(model.wv.vectors, trained("online").wv.vectors)

    with pytest.raises(RuntimeError, match=r"trained already.*init_weights"):
        model.train(CORPUS, epochs=1)
    with pytest.raises(NotImplementedError, match="update=True"):
        model.build_vocab(CORPUS, update=True)
    model.init_weights()
    model.window = 2
    model.train(corpus=CORPUS, epochs=1, start_alpha=0.05, end_alpha=0.01)
    assert_same_vectors(model, untrained(corpus=CORPUS, window=2, epochs=1, alpha=0.05, min_alpha=0.01))
    assert (model.epochs, model.alpha, model.min_alpha, model.train_count) == (1, 0.05, 0.01, 2)


def test_a_vocabulary_can_come_from_counts_or_from_another_model():
    model, other = untrained(epochs=1), untrained()
    model.build_vocab_from_freq({"sea1": 7, "the": 90, "sea0": 7, "rare": 1, "unseen": 6})
    model.train(CORPUS)
    other.reset_from(model)
    assert model.words == other.words == ["the", "sea0", "sea1", "unseen"]
    assert model.change_scores().notna().tolist() == [True, True, True, False]
    assert not other.is_trained and "sea0" in other and "rare" not in other
    other.reset_from(trained("online").result)
    assert other.words == trained("online").words


class Recorder(CallbackAny2Vec):
    def __init__(self):
        self.events, self.totals = [], [0]

    def on_train_begin(self, model):
        self.events.append("begin")

    def on_epoch_begin(self, model):
        self.events.append(f"({model.stage}")

    def on_epoch_end(self, model):
        self.events.append(f"{model.stage})")
        self.totals.append(model.get_latest_training_loss())

    def on_train_end(self, model):
        self.events.append(f"end with {len(model.most_changed(3))} words")


@pytest.mark.parametrize("solver", SOLVERS)
def test_callbacks_see_each_epoch_and_its_loss(solver):
    recorder = Recorder()
    model = untrained(corpus=CORPUS, solver=solver, epochs=3, callbacks=[recorder])

    epochs = [(stage, loss) for stage, losses in model.losses.items() for loss in losses]
    expected = [event for stage, _ in epochs for event in (f"({stage}", f"{stage})")]
    assert recorder.events == ["begin", *expected, "end with 3 words"]
    np.testing.assert_allclose(np.diff(recorder.totals), np.nan_to_num([loss for _, loss in epochs]))
    assert len(model.losses["base"]) == 3 and (len(model.losses) > 1) == (solver == "online")
    assert 0 < model.losses["base"][-1] < model.losses["base"][0] < (1 + model.negative) * np.log(2)


class Prying(CallbackAny2Vec):
    """Asks for vectors at every moment before there are any."""

    def ask(self, model):
        assert model.wv.index_to_key == model.words and model.wv.get_vecattr("the", "count") > 0
        wv = model.wv
        for ask in (
            *(lambda: wv.vectors, lambda: wv["the"], lambda: wv.most_similar("the"), wv.get_normed_vectors),
            *(lambda: model.syn1neg, lambda: model.word_base, model.most_changed),
        ):
            with pytest.raises(NotTrainedError, match="from on_train_end on"):
                ask()
        self.stages = [*getattr(self, "stages", []), model.stage]

    on_train_begin = on_epoch_begin = on_epoch_end = ask

    def on_train_end(self, model):
        self.vectors = model.wv.vectors, model.syn1neg


@pytest.mark.parametrize("save", ["save", "save_word2vec_format"])
def test_no_file_is_replaced_by_vectors_that_do_not_exist_yet(save, tmp_path):
    model, path = untrained(), tmp_path / "vectors"
    model.build_vocab(CORPUS)
    path.write_text("earlier")
    with pytest.raises(NotTrainedError):
        getattr(model.wv, save)(str(path))
    assert path.read_text() == "earlier"


@pytest.mark.parametrize("solver", SOLVERS)
def test_vectors_are_refused_until_training_ends(solver):
    model, callback = untrained(solver=solver, epochs=1), Prying()
    model.build_vocab(CORPUS)
    callback.ask(model)
    with pytest.raises(NotTrainedError, match="give them as base="):
        model.wv.vectors = np.ones((len(model.words), 16))
    model.train(CORPUS, callbacks=[callback])
    assert "base" in callback.stages
    np.testing.assert_array_equal(callback.vectors, [model.word_vectors.at(-1), model.context_vectors.at(-1)])
    model.init_weights()
    callback.ask(model)


def test_a_pretrained_base_is_a_whole_gensim_model(tmp_path):
    keep_sea = {"min_count": 1000, "trim_rule": lambda word, *_: RULE_KEEP if "sea" in word else RULE_DEFAULT}
    base, chosen = TimeWord2Vec.pretrain(CORPUS, epochs=1, **keep_sea, **QUICK), untrained(**keep_sea)
    chosen.build_vocab(CORPUS)
    assert (type(base), type(base.wv), base.wv.index_to_key) == (Word2Vec, KeyedVectors, chosen.words)
    assert (base.corpus_count, base.corpus_total_words) == (18_000, 180_000)
    # Checked first, as without these gensim's workers die and its `train` waits for them for ever.
    assert len(base.cum_table) == len(base.wv.expandos["sample_int"]) == len(base.wv) and base.wv.vectors_lockf.all()

    base.save(str(tmp_path / "base"))
    for model in Word2Vec.load(str(tmp_path / "base")), base:
        before, sentences = model.wv["sea0"].copy(), [["sea0", "sonar", "sea1"]] * 1000
        assert model.train(sentences, total_examples=1000, epochs=1)[0] > 0
        assert not np.array_equal(model.wv["sea0"], before)
        model.build_vocab(sentences, update=True)
        model.train(sentences, total_examples=1000, epochs=1)
        assert model.predict_output_word(["sonar"]) and np.isfinite(model.wv.vectors).all()


def test_train_returns_the_tokens_trained_and_read():
    for sample, least, most in (0, 1, 1), (1e-3, 0.3, 0.8):
        n_trained, n_read = untrained(sample=sample, base=trained("online")).train(CORPUS, epochs=2)
        assert n_read == pytest.approx(2 * CORPUS.period_tokens[1:].sum(), rel=0.01)
        assert least <= n_trained / n_read <= most


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_inherited_methods_work_on_the_last_period():
    model = untrained(corpus=CORPUS, sample=0)
    old_and_new = [
        model.at(period).most_similar("sudden0", topn=1)[0][0].rstrip("0123456789") for period in (2000, 2005)
    ]
    assert old_and_new == ["sea", "faith"]
    assert model.wv.most_similar("sudden0", topn=1)[0][0].startswith("faith")
    predicted = [word for word, _ in model.predict_output_word(["sudden0"], topn=10)]
    assert sum(word.startswith("faith") for word in predicted) >= 7

    assert model.seeded_vector("sea", 16).shape == (16,)
    model.add_lifecycle_event("checked", by="a test")
    assert model.lifecycle_events[-1]["by"] == "a test"

    vectors = model.at(2005).vectors
    model.init_sims(replace=True)
    np.testing.assert_allclose(np.linalg.norm(model.wv.vectors, axis=1), 1, rtol=1e-5)
    model.wv, model.syn1neg = KeyedVectors(3), np.zeros((0, 3))
    assert model.wv.vector_size == model.syn1neg.shape[1] == 3
    np.testing.assert_array_equal(model.at(2005).vectors, vectors)


def test_the_memory_estimate_counts_the_change_vectors():
    model = trained("online")
    dense = model.word_deltas.nbytes + model.context_deltas.nbytes
    assert dense < model.estimate_memory()["deltas"] < min(2 * dense, model.estimate_memory()["total"])
    assert untrained().estimate_memory(len(model.words), n_periods=6) == model.estimate_memory()
    with pytest.raises(ValueError, match="give n_periods"):
        untrained().estimate_memory(1000)
