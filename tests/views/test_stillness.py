"""Whatever shows a word held still says whether it is steady or unclear, and says it once."""

import json
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import timevec as tv
from timevec.cli.printing import print_ranking
from timevec.vectors.verdicts import UnclearWordWarning

RELEASED = Path(__file__).parents[1] / "released"
VERDICTS = {"ship": "steady", "cat": "unclear", "web": "possible"}
PLOTS = ["similarity", "self_similarity", "frequency", "path", "heatmap"]

pytestmark = pytest.mark.filterwarnings("error::timevec.vectors.verdicts.UnclearWordWarning")


def drawn(name, model, word):
    figure = getattr(tv.plot, name)(model, word).figure
    pyplot.close(figure)
    return " ".join({text.get_text() for text in figure.findobj(Text)})


@pytest.mark.parametrize("name", PLOTS)
def test_a_figure_gives_the_verdict(judged_model, name):
    for word in *VERDICTS, "mouse":
        text = drawn(name, judged_model, word)
        assert {own: text.count(own) for own in VERDICTS.values()} == {
            own: own == VERDICTS.get(word) for own in VERDICTS.values()
        }
        assert "did not move" not in text


@pytest.mark.parametrize("name", PLOTS)
@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_an_older_model_calls_no_word_steady_and_a_baseline_gives_no_verdict(name, folder):
    model, baseline = (tv.load(RELEASED / folder / f"{own}.model") for own in ("default", "baseline"))
    word = model.words[model.word_vectors.moves.argmin()]
    assert "unclear" in drawn(name, model, word)
    assert not any(verdict in drawn(name, baseline, word) for verdict in [*VERDICTS.values(), "nan"])


@pytest.mark.parametrize("word", ["ship", "cat"])
def test_a_command_gives_the_verdict_and_no_warning(run, judged_model, word):
    judged_model.save("my.model")
    for command in f"word my.model {word} --corpus texts.csv --time date", f"analogy my.model {word} 1950 1990":
        printed = run(command)
        assert printed.out.count(f"is held still. Its verdict is {VERDICTS[word]}") == 1 and printed.err == ""
    history = json.loads(run(f"word my.model {word} --json").out)
    assert history["held_still"] == [{"word": word, "verdict": VERDICTS[word]}]
    first, *others = json.loads(run(f"analogy my.model {word} 1950 1990 --json").out)
    assert (first["word"], first["held_still"]) == (word, VERDICTS[word])
    assert {row["held_still"] for row in others} == {None}
    assert run(f"plot my.model {word} -o figure.svg").err == ""
    assert "held still" not in run("word my.model web").out


def test_queries_warn_once_of_unclear_words_and_not_of_steady_ones(judged_model, farm_corpus):
    queries = [
        lambda word: judged_model.temporal_analogy(word, 1950, 1990),
        lambda word: judged_model.before_and_after(word),
        lambda word: judged_model.neighbor_changes_of([word, "mouse", word]),
    ]
    for query in queries:
        query("ship")
        with pytest.warns(UnclearWordWarning, match="'cat'") as warned:
            query("cat")
        assert [warning.filename for warning in warned] == [__file__]
    tables = judged_model.neighbor_changes_of(["ship", "mouse"])
    assert [table.attrs["held_still"] for table in tables.values()] == [{"ship": "steady"}, {}]
    assert tv.examples(judged_model, farm_corpus, "cat").attrs["held_still"] == {"cat": "unclear"}


@pytest.mark.parametrize("width", [80, 100, 120])
def test_a_ranking_fits_the_terminal(run, judged_model, monkeypatch, width):
    judged_model.save("my.model")
    monkeypatch.setenv("COLUMNS", str(width))
    printed = run("changed my.model --topn 6").out
    assert max(map(len, printed.splitlines())) <= width
    assert all(part in printed for part in ("0.80-1.00", "1960..1990", "possible", "unclear", "style", "61% after"))
    assert ("count_before" in printed) == (width > 80)
    assert not any(gap in printed for gap in ("nan", "<NA>"))
    assert run("changed my.model --kinds style").out.splitlines()[1].startswith("the ")


def test_a_comparison_may_list_a_word_twice_and_without_a_kind(capsys):
    columns = {"group": ["a", "b"], "difference": [0.5, 0.1], "q_value": [0.01, 0.7], "kind": ["style", None]}
    columns |= {"contexts_own": ["cat", "owl"], "contexts_rest": ["desk", ""], "verdict": ["changed", "unclear"]}
    table = pd.DataFrame(columns, pd.Index(["mouse", "mouse"], name="word"))
    print_ranking(table)
    assert capsys.readouterr().out.splitlines()[2::2] == ["    own: cat; rest: desk", "    own: owl"]
    ax = tv.plot.compare(table)
    pyplot.close(ax.figure)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["mouse (a, style)", "mouse (b, unclear)"]
