"""The vectors of passing fame, which analogies use and nothing else does."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import timevec as tv
from timevec.detect import tuning
from timevec.solvers.fused.heydays import find_heydays
from timevec.vectors.heydays import heydays_in

pytestmark = pytest.mark.filterwarnings("ignore:there is too little text")

TOPICS = [[f"{topic}{letter}" for letter in "abcdefgh"] for topic in ("rule", "rest", "farm", "ship", "shop", "song")]
NAMES = [f"chief{letter}" for letter in "abcdefghijklmn"]


def corpus_of(years):
    """Each chief rules for a year and rests in the next. One document a year says so, which proves no change."""
    random = np.random.default_rng(years[0])

    def sentence(topic, *inserted):
        words = random.choice(TOPICS[topic], 8).tolist()
        return " ".join([*words[:4], *inserted, *words[4:]]).capitalize() + ". "

    documents = []
    for year in years:
        documents += [(2000 + year, "".join(sentence(topic % 6) for topic in range(12))) for _ in range(20)]
        chiefs = (sentence(0, NAMES[year + 1]) + sentence(1, NAMES[year]) for _ in range(15))
        documents.append((2000 + year, "".join(chiefs)))
    return tv.Corpus(documents, period=None)


def train(**options):
    settings = {"vector_size": 16, "workers": 1, "sample": 0, "epochs": 3, "progress": False}
    return tv.TimeWord2Vec(corpus_of(range(10)), **settings, **options)


def answers(model):
    """In each of some years, the chief who is most like the ruler of 2001, and most like the one who rested then."""
    scores = [model.analogy_scores(NAMES[2:0:-1], [2001] * 2, 2000 + year) for year in range(4, 9)]
    return [NAMES[best] for best in np.vstack(scores)[:, model.rows(NAMES[:11])].argmax(axis=1)]


EXPECTED = [NAMES[year + 1 - resting] for year in range(4, 9) for resting in (False, True)]


@pytest.fixture(scope="module")
def model():
    return train()


def test_analogies_tell_the_ruler_from_the_last_one_and_nothing_else_changes(model, monkeypatch):
    monkeypatch.setattr(tuning, "HEYDAY_SHARPNESS", np.inf)
    without = train()
    assert not model.word_vectors.moves[model.rows(NAMES[:11])].any()
    assert answers(model) == EXPECTED != answers(without)
    pd.testing.assert_frame_equal(model.most_changed(None), without.most_changed(None), check_exact=True)
    for period in range(10):
        np.testing.assert_array_equal(model.word_vectors.at(period), without.word_vectors.at(period))


def test_many_queries_at_once_get_the_scores_of_each(model):
    queries = [(NAMES[2], 2001), ("farma", 2003), (NAMES[2], 2002), (NAMES[0], 2000), (NAMES[10], 2009)]
    for (word, source), scores in zip(queries, model.analogy_scores(*zip(*queries, strict=True), 2006), strict=True):
        single = model.temporal_analogy(word, source, 2006)["similarity"]
        np.testing.assert_allclose(scores[model.rows(single.index)], single, atol=1e-5)


def test_heydays_outlast_saving_and_an_update(model, tmp_path):
    model.save(tmp_path / "model")
    newer = tv.load(tmp_path / "model").update(corpus_of(range(10, 12)), workers=1, progress=False)
    assert len(newer.words) > len(model.words)
    assert answers(newer) == EXPECTED
    assert len(newer.temporal_analogy(NAMES[2], 2001, 2011))


def test_periods_that_are_pooled_share_a_heyday(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_REFIT_PERIODS", 5)
    monkeypatch.setattr(tuning, "HEYDAY_SHARPNESS", 0.5)
    model = train().result
    row, found = model.rows(NAMES[3:4])[0], [heydays_in(model, period) for period in (2, 3, 4, 9)]
    assert [row in rows for rows, _ in found] == [True, True, False, False]
    np.testing.assert_array_equal(found[0][1], found[1][1])


def test_a_chosen_penalty_alone_says_how_words_move():
    assert "heydays.rows" not in train(penalty=2).extras


def test_only_the_well_attested_top_of_a_peak_is_a_heyday():
    counts = np.zeros((20, 4), np.int64)
    counts[:, :2] = 10_000, 5  # two steady words, of which the second surges
    counts[18:, 1], counts[3, 2], counts[7, 3] = 500, 9, 4
    assert np.array(find_heydays(csr_array(counts))).T.tolist() == [[3, 2], [18, 1], [19, 1]]
    counts[4:6, 2] = 9  # now there are more heydays than words, and the flatter peak loses one
    assert find_heydays(csr_array(counts))[1].tolist() == [2, 2, 1, 1]
