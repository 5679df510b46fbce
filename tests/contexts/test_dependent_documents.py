"""The false discovery rate on made-up corpora with authors, copies, genres and stray rows."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.cli import main
from timevec.contexts import design_of, find_design
from timevec.contexts.design import eras_of

N_TOPICS, TOPIC_WORDS = 10, 30
WORDS = np.array(
    [f"{chr(97 + topic)}{chr(97 + word // 6)}{chr(97 + word % 6)}" for topic in range(10) for word in range(30)]
)
MOVED = WORDS[[0, 31, 62, 93]].tolist()

train = partial(tv.TimeWord2Vec, vector_size=16, workers=1, epochs=3, progress=False)


def habits(random, strength=0.25):
    """Each word's weight in each topic, for an author who has favourite words and uses some in a second topic."""
    weights = np.kron(np.eye(N_TOPICS), np.ones(TOPIC_WORDS))
    own = np.flatnonzero(random.random(len(WORDS)) < strength)
    weights[random.integers(N_TOPICS, size=len(own)), own] += 1
    return weights * random.lognormal(0, 2 * strength, len(WORDS))


def written(random, weights, n_sentences=60, has_moved=False):
    if has_moved:
        weights = weights.copy()
        columns = np.isin(WORDS, MOVED)
        weights[:, columns] = np.roll(weights[:, columns], 5, axis=0)
    chances = np.cumsum(weights / weights.sum(axis=1, keepdims=True), axis=1)
    topics = random.integers(N_TOPICS, size=n_sentences)
    tokens = (random.random((n_sentences, 10, 1)) > chances[topics, None, :-1]).sum(axis=2)
    return " ".join(" ".join(sentence).capitalize() + "." for sentence in WORDS[tokens])


def table(n_authors=36, n_periods=6, per_author=8, strength=0.25, moved_from=99, seed=1, **options):
    random, rows = np.random.default_rng(seed), []
    for author in range(n_authors):
        weights, period = habits(random, strength), author * n_periods // n_authors
        texts = [written(random, weights, has_moved=period >= moved_from, **options) for _ in range(per_author)]
        rows += [(2000 + period, text, f"author {author}") for text in texts]
    return pd.DataFrame(rows, columns=["year", "text", "author"])


def found(model):
    return {word for word, q in zip(model.words, model.changes.q_value, strict=True) if q <= 0.05}


@pytest.fixture(scope="module")
def authors():
    return table(moved_from=3)


def test_taking_an_authors_documents_for_independent_finds_much_that_is_false(authors):
    assert len(found(train(tv.Corpus.from_table(authors), groups="id"))) > 50


@pytest.mark.parametrize("how", ["groups", "ids", "in order", "shuffled"])
def test_authors_are_not_taken_for_change(authors, how):
    rows = authors.sample(frac=1, random_state=1) if how == "shuffled" else authors
    corpus = tv.Corpus.from_table(rows, keep=["author"], id="author" if how == "ids" else None)
    words = found(train(corpus, groups="author" if how == "groups" else None))
    assert words >= set(MOVED) and len(words) <= len(MOVED) + 1


def test_found_witnesses_are_authors_and_are_saved(authors, tmp_path):
    corpus = tv.Corpus.from_table(authors, keep=["author"])
    labels = find_design(corpus).witnesses
    by_author = pd.crosstab(labels, corpus.documents["author"].to_numpy())
    assert by_author.max(axis=1).sum() > 0.9 * len(labels) and len(by_author) < len(labels) / 3
    train(corpus).save(tmp_path / "model")
    assert design_of(tv.load(tmp_path / "model"), corpus).witnesses.tolist() == labels.tolist()


def test_documents_that_were_dealt_singly_stay_apart(authors):
    dealt = tv.evaluate.shuffle_periods(tv.Corpus.from_table(authors), groups="id")
    assert find_design(dealt).n_witnesses > 0.9 * len(authors)


@pytest.mark.parametrize("seed", range(6))
def test_documents_of_one_topic_are_not_one_witness_if_the_topic_recurs(seed):
    random = np.random.default_rng(seed)
    topics = WORDS.reshape(N_TOPICS, -1)[random.integers(N_TOPICS, size=600)]
    corpus = tv.Corpus([(2000 + row % 4, random.choice(words, 100).tolist()) for row, words in enumerate(topics)])
    assert find_design(corpus).n_witnesses > 200


def test_finding_nothing_among_closely_linked_documents_is_explained():
    with pytest.warns(UserWarning, match="the 288 documents may come from a few witnesses.*groups='author'"):
        assert not found(train(tv.Corpus.from_table(table(24, 6, 12).sample(frac=1, random_state=1), keep=["author"])))


def test_groups_may_span_periods():
    rows = table(per_author=12, strength=0.5).assign(year=lambda rows: 2000 + (np.arange(len(rows)) + 7) // 24 % 6)
    rows = pd.concat([rows, rows.assign(year=rows["year"].to_numpy()[::-1], text=table(per_author=12, seed=2)["text"])])
    assert not found(train(tv.Corpus.from_table(rows, keep=["author"]), groups="author"))


@pytest.mark.parametrize("case", ["twice", "garbled", "paragraphs", "template"])
def test_copies_are_not_taken_for_change(case):
    random, rows = np.random.default_rng(1), table(n_authors=120, per_author=1, n_sentences=120)
    rows = list(zip(rows["year"], rows["text"], strict=True))
    if case == "twice":
        rows *= 2
    elif case == "garbled":
        for year, text in rows[::7] * 8:
            rows.append((year, " ".join("scrap" if random.random() < 0.03 else word for word in text.split())))
    elif case == "paragraphs":
        rows = [(year, sentence) for year, text in rows for sentence in text.split(". ")]
    else:
        rows += [(2005, "aaa {} bab cac {} dad eae".format(*random.choice(WORDS, 2))) for _ in range(600)]
    corpus = tv.Corpus(rows)
    model = train(corpus)
    assert len(found(model)) <= 1
    assert model.counts.sum() == corpus.counts_of(model.words).sum()


def test_control_takes_a_shifting_mix_out_and_leaves_real_change():
    random = np.random.default_rng(1)
    genres = {"news": habits(random), "verse": habits(random)}
    rows = [
        (year, written(random, genres[genre], has_moved=year >= 2003), {"genre": genre})
        for year in range(2000, 2006)
        for genre in np.where(random.random(50) < 0.1 + (year - 2000) * 0.16, "news", "verse").tolist()
    ]
    corpus = tv.Corpus(rows)
    assert len(found(train(corpus, groups="id"))) > 30
    for groups in "id", None:
        words = found(train(corpus, groups=groups, control="genre"))
        assert words >= set(MOVED) and len(words) <= len(MOVED) + 1


@pytest.mark.parametrize("control", ["era", "author"])
def test_a_control_that_is_time_itself_is_named(authors, control):
    corpus = tv.Corpus.from_table(authors.assign(era=authors["year"]), keep=[control])
    with pytest.warns(UserWarning, match="control= compares texts only within"):
        assert not found(train(corpus, control=control))


def test_overlapping_trigrams_are_not_taken_for_change():
    text = np.random.default_rng(1).integers(len(WORDS), size=40_002)
    trigrams = np.lib.stride_tricks.sliding_window_view(text, 3).ravel()
    arrays = trigrams, 3 * np.arange(40_001), [0, 20_000, 40_000], [0, 1], tv.Timeline.from_keys([2000, 2001])
    corpus = tv.Corpus.from_arrays(WORDS.tolist(), *arrays, has_documents=False)
    assert len(found(train(corpus))) <= 1


def test_two_books_in_chapters_are_not_taken_for_change():
    with pytest.warns(UserWarning, match="may come from a few witnesses"):
        assert not found(train(tv.Corpus.from_table(table(2, 2, 40, n_sentences=130))))


@pytest.mark.parametrize("shuffled", [True, False])
def test_a_file_of_shuffled_sentences_is_many_texts_and_one_of_running_text_is_not(shuffled):
    random, rows = np.random.default_rng(1), table(120, 2, 1, strength=0.5, moved_from=1)
    files = {year: " ".join(own["text"]).replace(". ", ".\n").split("\n") for year, own in rows.groupby("year")}
    corpus = tv.Corpus({year: ["\n".join(random.permutation(own) if shuffled else own)] for year, own in files.items()})
    assert find_design(corpus).n_texts == (7200 if shuffled else 2)
    if shuffled:
        assert found(train(corpus)) >= set(MOVED)


def test_a_short_file_of_shuffled_sentences_beside_a_long_one_is_many_texts_too():
    lines = np.random.default_rng(1).permutation(" ".join(table(60, 1, 1)["text"]).split(". ")).tolist()
    assert find_design(tv.Corpus({"early": ["\n".join(lines[:600])], "late": ["\n".join(lines[600:])]})).n_texts > 3000


def test_a_control_of_many_values_that_mean_nothing_invents_no_size_and_no_steadiness():
    rows = table(300, 6, 1, strength=0, moved_from=3, n_sentences=20).assign(lot=lambda rows: rows.index % 140)
    sizes = train(tv.Corpus.from_table(rows, keep=["lot"]), groups="id", control="lot").most_changed(None)
    assert set(sizes.index[:4]) == set(MOVED) and sizes["change"].iloc[4] < 0.15
    assert not sizes["verdict"][sizes["p_value"].isna()].eq("steady").any()


def test_the_summary_tells_named_witnesses_from_guessed_ones(authors):
    corpus = tv.Corpus.from_table(authors, keep=["author"])
    assert (
        train(corpus, groups="author").summary()["witnesses by period"] == "6 / 6 / 6 / 6 / 6 / 6 (named by 'author')"
    )
    assert "a guess from the style of 288 texts" in train(corpus).summary()["witnesses by period"]


def test_one_shared_id_does_not_keep_the_other_documents_whole():
    rows = table(6, 6, 1, strength=0, moved_from=3, n_sentences=1500)
    corpus = tv.Corpus.from_table(pd.concat([rows, rows[:1].assign(text="aaa aab")]), id="author")
    design = find_design(corpus)
    assert len(set(design.witnesses[design.periods == 0])) == 1
    assert found(train(corpus)) >= set(MOVED)


@pytest.mark.parametrize("place", range(14))
def test_a_stray_period_is_no_era(place):
    sizes = np.array([10**6, 10**5] * 6 + [10**6])
    eras = eras_of(np.insert(sizes, place, 10), 12)
    assert np.delete(eras, place).tolist() == eras_of(sizes, 12).tolist()
    assert eras[place] in np.delete(eras, place)


@pytest.mark.parametrize("groups", [None, "author"])
def test_two_authors_are_too_few_to_tell_time_from_source(groups):
    corpus = tv.Corpus.from_table(table(2, 2, 1, n_sentences=5000), keep=["author"])
    with pytest.warns(UserWarning, match="too few witnesses"):
        model = train(corpus, groups=groups)
    assert np.isnan(model.changes.q_value).all()
    assert len(model.most_changed(10)) == 10


@pytest.mark.parametrize("n_periods", [2, 3, 12, 13, 23, 24, 40])
def test_any_number_of_periods_of_one_document_shows_the_changes(n_periods):
    rows = table(n_periods, n_periods, 1, strength=0, moved_from=n_periods // 2, n_sentences=9000 // n_periods)
    words = found(train(tv.Corpus.from_table(rows, time_format="year")))
    assert words >= set(MOVED) and len(words) <= len(MOVED) + 1


@pytest.mark.parametrize("year", [1990, 2015])
def test_a_period_of_stray_rows_is_named_and_drives_nothing(year):
    random, rows = np.random.default_rng(1), table(n_authors=240, per_author=1, strength=0, moved_from=3)
    stray = pd.DataFrame({"year": year, "text": [written(random, habits(random, 1), 3) for _ in range(10)]})
    with pytest.warns(UserWarning, match=rf"too little text to judge.*{year} \(300 tokens\)"):
        model = train(tv.Corpus.from_table(pd.concat([rows, stray])))
    assert set(model.most_changed(words=MOVED, max_q=0.05)["when"]) == {2003}
    assert year not in set(model.most_changed(None)["when"])
    assert model.change_timeline()["change"].idxmax() == 2003
    assert set(model.most_changed(4, start=2000).index) == set(model.most_changed(4, end=2005).index) == set(MOVED)


def test_shuffling_deals_the_witnesses_that_the_model_used(authors):
    corpus = tv.Corpus.from_table(authors, keep=["author"])
    for groups in "author", train(corpus, groups="author"):
        dealt = tv.evaluate.shuffle_periods(corpus, groups=groups).documents
        assert (dealt.groupby("author")["period"].nunique() == 1).all()
        assert dealt.groupby("period")["author"].nunique().tolist() == [6] * 6
    dealt = tv.evaluate.shuffle_periods(corpus)
    witness = dict(zip(corpus.documents["id"], find_design(corpus).witnesses, strict=True))
    assert (dealt.documents.groupby(dealt.documents["id"].map(witness))["period"].nunique() == 1).all()
    assert len(found(train(dealt, groups="id"))) > 10
    assert len(tv.evaluate.shuffle_periods(corpus, 100, groups="author").period_tokens.nonzero()[0]) == 100


def test_the_command_line_keeps_the_columns_that_it_is_given(authors, tmp_path):
    authors.assign(genre="prose").to_csv(tmp_path / "texts.csv")
    options = "--groups Author --control genre --vector-size 16 --epochs 3 --quiet -o"
    with warnings.catch_warnings(action="error"):
        assert not main(["train", str(tmp_path / "texts.csv"), *options.split(), str(tmp_path / "model")])
    model = tv.TimeWord2Vec.load(tmp_path / "model")
    assert (model.groups, model.control) == ("Author", "genre")
    assert found(model) >= set(MOVED)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": "writer"}, "writer"),
        ({"control": ["author"]}, "control must be the name of a column"),
        ({"groups": "author", "solver": "online"}, "groups belongs to solver='fused'"),
    ],
)
def test_a_wrong_column_is_refused_before_training(authors, options, message):
    with pytest.raises((ValueError, KeyError), match=message):
        train(tv.Corpus.from_table(authors[::8], keep=["author"]), **options)
