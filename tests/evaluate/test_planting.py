import numpy as np
import pandas as pd
import pytest

from timevec import Corpus, evaluate
from timevec.changes import paths
from timevec.time.periods import Timeline
from timevec.vectors import Changes, TemporalVectors


@pytest.fixture(scope="module")
def stable():
    return evaluate.synthetic_corpus(10, 40_000, n_sudden=0, n_gradual=0, n_frequency_only=0).corpus


def documents(corpus):
    bounds = corpus.sentence_starts[corpus.document_starts]
    return [" ".join(corpus.words[token] for token in part) for part in np.split(corpus.tokens, bounds[1:-1])]


def spelt(corpus):
    return np.array(corpus.words)[corpus.tokens].reshape(len(corpus.periods), -1)


def ngrams(counts):
    tokens, starts = np.arange(8, dtype=np.int32), np.arange(0, 9, 2)
    timeline = Timeline.from_keys([1900, 1950])
    return Corpus.from_arrays(
        list("abcdefgh"), tokens, starts, np.array([0, 2, 4]), np.arange(2), timeline, np.array(counts), False
    )


def test_shuffling_keeps_documents_whole_and_periods_their_size(stable):
    shuffled = evaluate.shuffle_periods(stable)
    assert shuffled.periods == stable.periods
    assert np.array_equal(shuffled.period_starts, stable.period_starts)
    assert sorted(documents(shuffled)) == sorted(documents(stable))
    assert len(set(documents(shuffled)[:200]) & set(documents(stable)[:200])) < 40


def test_shuffling_a_share_into_new_periods_follows_the_seed(stable):
    first, again, other = (evaluate.shuffle_periods(stable, 4, share=0.5, seed=seed) for seed in (1, 1, 2))
    assert first.periods == [1, 2, 3, 4]
    assert np.diff(first.period_starts).tolist() == [250] * 4
    assert documents(first) == documents(again) != documents(other)


def test_shuffling_ngrams_deals_each_use():
    corpus = ngrams([9000, 6000, 4999, 1])
    counts = evaluate.shuffle_periods(corpus).counts_of(list("aceg"))
    assert counts.sum(axis=0).tolist() == [9000, 6000, 4999, 1]
    assert counts[0, :3] / counts[:, :3].sum(axis=0) == pytest.approx(0.75, abs=0.03)
    assert evaluate.shuffle_periods(corpus, 3, share=0.3).period_tokens == pytest.approx([4000] * 3, rel=0.1)


def test_shuffling_refuses_more_periods_than_documents(stable):
    with pytest.raises(ValueError, match="cannot fill 5,000 periods"):
        evaluate.shuffle_periods(stable, 5000)


@pytest.mark.parametrize("gradual", [False, True])
def test_swaps_follow_the_truth_and_touch_nothing_else(stable, gradual):
    corpus, truth = evaluate.plant_changes(stable, n_changes=9, n_frequency_only=0, gradual=gradual, min_count=1500)
    before, after = spelt(stable), spelt(corpus)
    targets = truth[truth["kind"] == ("gradual" if gradual else "sudden")]
    assert targets["strength"].value_counts().to_dict() == {0.25: 3, 0.5: 3, 1.0: 3}
    assert set(before[before != after]) == {*targets.index, *targets["partner"]}
    assert not truth.index.isin(targets["partner"]).any()
    for word, target in targets.iterrows():
        start = stable.periods.index(target["start"])
        assert 2 <= start <= 8
        assert abs(stable.words.index(word) - stable.words.index(target["partner"])) == 1
        expected = np.clip((np.arange(10) - start + 1) / (10 - start if gradual else 1), 0, 1)
        assert stable.periods.index(target["when"]) == np.argmax(expected >= 0.5)
        for old, new in [(word, target["partner"]), (target["partner"], word)]:
            shares = ((before == old) & (after == new)).sum(axis=1) / (before == old).sum(axis=1)
            assert not shares[:start].any()
            assert shares == pytest.approx(expected * target["strength"], abs=0.15)


def test_frequency_only_words_lose_four_uses_in_five_before_their_period(stable):
    corpus, truth = evaluate.plant_changes(stable, n_changes=1, n_frequency_only=10, min_count=1000)
    thinned = truth[truth["kind"] == "frequency"]
    assert len(thinned) == 10
    for word, when in thinned["when"].items():
        old, new, split = stable.counts_of([word]), corpus.counts_of([word]), stable.periods.index(when)
        assert new[:split].sum() / old[:split].sum() == pytest.approx(0.2, abs=0.08)
        assert np.array_equal(new[split:], old[split:])
    # Deleting moves no token into another sentence.
    lost = np.isin(spelt(stable), thinned.index).reshape(-1, 10).sum(axis=1)
    assert (np.diff(corpus.sentence_starts)[lost == 0] == 10).all()


def test_two_periods_change_in_the_second(stable):
    _, truth = evaluate.plant_changes(evaluate.shuffle_periods(stable, 2), n_changes=5, n_frequency_only=5)
    assert set(truth["when"].dropna()) == {2}


def test_planting_refuses_too_few_words(stable):
    with pytest.raises(ValueError, match="needs 450 words"):
        evaluate.plant_changes(stable)


def test_synthetic_words_move_to_their_stated_topic():
    corpus, truth = evaluate.synthetic_corpus()
    assert truth["kind"].value_counts().to_dict() == {"unchanged": 306, "sudden": 4, "gradual": 2, "frequency": 2}
    sentences = spelt(corpus).reshape(6, -1, 10)
    for word, row in truth[truth["kind"] == "sudden"].iterrows():
        company = [period[(period == word).any(axis=1)] for period in sentences]
        in_new_topic = [np.char.startswith(words, row["partner"]).any() for words in company]
        assert in_new_topic == [period >= row["when"] for period in corpus.periods]


def test_scores_of_a_worked_example():
    kinds = ["sudden", "frequency", "sudden", "unchanged", "unchanged", "unchanged", "gradual"]
    when = [3, 4, 5, None, None, None, 6]
    truth = pd.DataFrame({"kind": kinds, "when": when, "count": [9, 9, 9, 1, 2, 3, 9]}, index=list("abcdefg"))
    q_values = [0.01, 0.02, 0.05, 0.5, 0.6, 0.7]
    result = pd.DataFrame({"change": [6, 5, 4, 3, 2, 1], "when": [3] * 6, "q_value": q_values}, index=list("abcdef"))
    scores = evaluate.score_planted(result, truth)
    assert scores.average_precision == pytest.approx((1 + 2 / 3 + 3 / 7) / 3)
    assert (scores.frequency_bias, scores.dated, scores.frequency_only_flagged) == (-1, 0.5, 1)
    assert (scores.false_share, scores.recall) == pytest.approx((1 / 3, 2 / 3))
    assert evaluate.discovery_share(result) == 0.5

    tied = evaluate.score_planted(pd.Series(0.0, index=truth.index), truth)
    assert tied.average_precision == pytest.approx(3 / 7)
    assert np.isnan(tied[1:]).all()


def test_discoveries_are_counted_at_the_models_own_rate():
    counts, vectors = np.full((2, 2), 9), paths.still(np.eye(2, dtype=np.float32), 2)
    changes = Changes(np.ones(2), np.ones(2, int), np.array([0.1, 0.9]), tested=True)
    parts = ["new", "old"], Timeline.from_keys([1, 2]), counts, counts.sum(1), vectors, None, changes
    model = TemporalVectors(*parts, {"fdr": 0.2})
    truth = pd.DataFrame({"kind": ["sudden", "unchanged"], "when": [2, None], "count": 18}, index=model.words)
    assert (evaluate.discovery_share(model), evaluate.score_planted(model, truth).recall) == (0.5, 1)
    assert evaluate.discovery_share(model, 0.05) == evaluate.discovery_share(model.most_changed()) == 0
