from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from timevec import evaluate
from timevec.changes import paths
from timevec.time.periods import Timeline
from timevec.vectors import Changes, TemporalVectors, Trajectories


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "gold.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "gold.txt"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "word\t0.5\nnull\t2\n",
        "word\t0.5\nnull\t2\nTotal\t2.5\n",
        "word 0.5\n\nnull   2",
        "word 0,5\nnull 2,0\n",
        "word, 0.5\nnull, 2\n",
        "word\tp1\tp2\taverage\nword\t0\t1\t0.5\nnull\t2\t2\t2\n",
        "lemma\tdist\tchange_graded\tk1\nword\t[1, 2]\t0.5\t1\nnull\t[3, 4]\t2\t1\n",
        "\ufeffMy ratings;\r\n;\r\nWord;Average\r\nword;0,5\r\n;\r\nnull;2\r\n",
        'mean,word\n0.5,"word"\n2, null\n',
    ],
)
def test_ratings_as_people_save_them(saved, text):
    assert evaluate.read_ratings(saved(text)).to_dict() == {"word": 0.5, "null": 2}


def test_ratings_from_a_chosen_column(saved):
    assert evaluate.read_ratings(saved("word,p1,p2\ncell,1,3\n"), column="P2").to_dict() == {"cell": 3}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (evaluate.read_ratings, "cell\thigh\ngay\t1\n", "line 1: expected a word and a number"),
        (evaluate.read_ratings, "cell\t1\n\ngay\n", "line 3: expected a word and a number"),
        (evaluate.read_ratings, "cell\t1\ngay\tnan\n", "line 2: expected a word and a number"),
        (evaluate.read_ratings, "cell\t1\ngay\t1\t2\n", "line 2: expected 2 fields"),
        (evaluate.read_ratings, "cell\t1\ncell\t2\n", "line 2: 'cell' is rated a second time"),
        (evaluate.read_ratings, "word,p1,p2\ncell,1,2\n", "line 1: no column is called"),
        (evaluate.read_ratings, b"cell\t1\ncaf\xe9\t2\n", "line 2: this is not UTF-8"),
        (evaluate.read_ratings, "", "has no ratings"),
        (evaluate.read_analogies, "a-1990,b-1991\na-1990,b\n", "line 2: expected word-year"),
        (evaluate.read_analogies, "year,king\n1990,a\nsoon,b\n", "line 3: expected a year"),
        (evaluate.read_analogies, "year,king\n1990,a\n1990,b\n", "line 3: 1990 has a second row"),
        (evaluate.read_analogies, "year,king\n1990,a,b\n", "line 2: expected 2 fields"),
        (evaluate.read_analogies, "year,king\n1990,a\n", "has no analogies"),
    ],
)
def test_a_malformed_file_is_refused_by_line(saved, read, text, message):
    with pytest.raises(ValueError, match=message):
        read(saved(text))


def test_both_forms_of_analogies(saved):
    table = evaluate.read_analogies(saved("Year,king,queen\n1990,ki-moon,\n1991,,eve\n1992,bo,\n"))
    assert table.to_numpy().tolist() == [["king", "ki-moon", 1990, "bo", 1992], ["king", "bo", 1992, "ki-moon", 1990]]
    pairs = evaluate.read_analogies(saved("ki-moon-1990,bo-1992\nbo-1992,ki-moon-1990\n"))
    assert pairs.equals(table.assign(role="all"))


def test_the_shipped_analogies_load():
    table = evaluate.read_analogies(Path(__file__).parents[2] / "data" / "un-analogies.csv")
    assert ["President of the USA", "reagan", 1987, "clinton", 1997] in table.to_numpy().tolist()


def test_agreement_matches_scipy_and_names_missing_words():
    rng = np.random.default_rng(0)
    ratings = pd.Series(rng.integers(4, size=60), index=[f"W{i}" for i in range(60)])
    scores = (ratings + rng.normal(size=60)).rename(str.lower).drop("w0")
    scores["w1"] = np.nan
    agreement = evaluate.score_ratings(scores, ratings)
    assert (agreement.n_words, agreement.missing) == (58, ["W0", "W1"])
    assert agreement.spearman == pytest.approx(stats.spearmanr(scores[1:], ratings[2:]).statistic)
    expected = stats.pearsonr(scores[1:], ratings[2:])
    assert agreement.pearson == pytest.approx(expected.statistic)
    assert agreement.pearson_interval == pytest.approx(expected.confidence_interval(), abs=0.06)
    assert agreement.spearman_interval[0] < agreement.spearman < agreement.spearman_interval[1]
    with pytest.raises(ValueError, match="only 1 of the 60"):
        evaluate.score_ratings({"w5": 1.0}, ratings)


def test_semeval_answers(tmp_path):
    scores = {"abend": 0.25, "haus": 0.75, "other": 9}
    evaluate.write_semeval_answers(scores, ["Abend", "Haus"], tmp_path, "german")
    assert (tmp_path / "task1" / "german.txt").read_text() == "Abend\t0\nHaus\t1\n"
    assert evaluate.read_ratings(tmp_path / "task2" / "german.txt").to_dict() == {"Abend": 0.25, "Haus": 0.75}
    with pytest.raises(ValueError, match="'Baum' have none"):
        evaluate.write_semeval_answers(scores, ["Baum"], tmp_path, "german")


def test_a_models_yes_or_no_is_its_verdict_whichever_targets_are_listed(tmp_path):
    words, counts = ["large", "lone", "small", "still"], np.full((2, 4), 9)
    vectors = paths.still(np.eye(4, dtype=np.float32), 2)

    def answers(q_value, targets, **options):
        kinds = {"kind": pd.Categorical(["sense"] * 3 + [None])}
        changes = Changes(np.array([0.3, 0.9, 0.1, 0.0]), np.array([1, 1, 1, -1]), np.array(q_value), columns=kinds)
        model = TemporalVectors(words, Timeline.from_keys([1, 2]), counts, counts.sum(1), vectors, None, changes)
        evaluate.write_semeval_answers(model, targets, tmp_path, "english", **options)
        return [int(line[-1]) for line in (tmp_path / "task1" / "english.txt").read_text().splitlines()]

    q_value = [0.01, 0.3, 0.01, 1]
    assert answers(q_value, words) == [1, 0, 0, 0]
    assert answers(q_value, ["Large"]) == [1] and answers(q_value, ["small", "still"]) == [0, 0]
    assert answers(q_value, words, threshold=0.05) == [1, 1, 1, 0]
    assert answers([np.nan] * 4, words) == [0, 1, 0, 0]  # above the mean


@pytest.mark.parametrize("threshold", [None, -1])
def test_a_target_too_rare_to_test_is_answered_with_no_and_a_warning(tmp_path, threshold):
    counts, vectors = np.array([[9, 2], [9, 9]]), paths.still(np.eye(2, dtype=np.float32), 2)
    changes = Changes(np.array([0.3, np.nan]), np.array([1, -1]), np.array([0.01, np.nan]))
    model = TemporalVectors(
        ["large", "rare"], Timeline.from_keys([1, 2]), counts, counts.sum(1), vectors, None, changes
    )
    with pytest.warns(UserWarning, match="'rare': too few uses"):
        evaluate.write_semeval_answers(model, ["large", "rare"], tmp_path, "english", threshold=threshold)
    assert (tmp_path / "task1" / "english.txt").read_text() == "large\t1\nrare\t0\n"
    with pytest.raises(ValueError, match="'absent' have none"):
        evaluate.write_semeval_answers(model, ["large", "absent"], tmp_path, "english")


def test_answers_do_not_replace_the_truth(tmp_path):
    truths = [tmp_path / task / "german.txt" for task in ("task1", "task2")]
    for truth in truths:
        truth.parent.mkdir()
        truth.write_text("Abend\t1\nHaus\t0\n")
    targets = evaluate.read_ratings(truths[1]).index
    with pytest.raises(FileExistsError, match="gold standard"):
        evaluate.write_semeval_answers({"abend": 0.25, "haus": 0.75}, targets, tmp_path, "german")
    assert {truth.read_text() for truth in truths} == {"Abend\t1\nHaus\t0\n"}


def test_analogies_are_scored_by_role_with_unchanged_answers_apart():
    before = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], np.float32)
    after = np.array([[1, 2, 0], [1, 0, 0], [0, 0, 1], [1, 0, 0]], np.float32)
    counts = np.array([[9, 9, 9, 9], [9, 9, 9, 0]])
    vectors = Trajectories(2, before, range(4), [1] * 4, [1] * 4, after - before)
    model = TemporalVectors(["old", "new", "still", "gone"], Timeline.from_keys([1, 2]), counts, counts.sum(1), vectors)
    questions = [
        ("king", "Old", 1, "new", 2),  # first
        ("queen", "old", 1, "still", 2),  # third
        ("queen", "new", 1, "old", 2),  # first
        ("queen", "old", 1, "gone", 2),
        ("queen", "old", 1, "new", 3),
        ("queen", "unknown", 1, "new", 2),
        ("king", "old", 1, "old", 2),  # second
    ]
    table = pd.DataFrame(questions, columns=["role", "word", "source", "answer", "target"])
    scores = evaluate.score_analogies(model, table)
    assert scores.loc["changed"].tolist() == pytest.approx([0.75, (1 + 2 / 3) / 2, 3, 3])
    assert scores.loc["unchanged"].tolist() == [0, 0.5, 1, 0]
    assert evaluate.score_analogies(model, table, by_role=True).loc[("changed", "queen"), "accuracy"] == 0.5
    with pytest.raises(ValueError, match="none of the 7 analogies"):
        evaluate.score_analogies(model, table, min_count=10)
