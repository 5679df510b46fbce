"""The scripts in examples/, run as a user runs them."""

import gzip
import runpy
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import timevec as tv

EXAMPLES = Path(__file__).parents[2] / "examples"
MODELS = ["STM", "10YS", "BASE", "FS", "REG", "SREG"]
PNG = b"\x89PNG"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run_script(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(EXAMPLES / name, run_name="__main__")
        return capsys.readouterr().out

    return run_script


def test_the_demo_prints_words_and_writes_a_figure_and_the_report(run, tmp_path):
    printed = run("demo.py")
    top_word = printed.partition("Most changed")[2].splitlines()[3].split()[0]
    assert f'"{top_word}"' in (tmp_path / "output/report.html").read_text(encoding="utf-8")
    assert "Least changed" in printed
    assert (tmp_path / "output/similarity.png").read_bytes().startswith(PNG)


def test_the_thesis_is_reproduced_on_google_books_shards(run, tmp_path):
    corpus, _ = tv.evaluate.synthetic_corpus(5, 20_000, n_gradual=0)
    names = {"sudden0": "gay", "sea0": "bright", "sea1": "cheerful", "faith0": "lesbian", "faith1": "bisexual"}
    with gzip.open(tmp_path / "5gram-aa.gz", "wt") as shard:
        for year, period in {1800: 2000, 1850: 2000, 1900: 2000, 1960: 2001, 2000: 2004}.items():
            ngrams = Counter(" ".join(names.get(w, w) for w in words[:5]) for words in corpus.sentences(period))
            shard.writelines(f"{ngram}\t{year}\t{3 * count}\t1\n" for ngram, count in ngrams.items())
    rated = {"gay": 3, "sudden1": 3, "sudden2": 3} | {f"law{number}": 0 for number in range(5)}
    (tmp_path / "ratings.tsv").write_text("".join(f"{word}\t{rating}\n" for word, rating in rated.items()))

    with pytest.warns(UserWarning, match="smoothing changes nothing"):
        printed = run("thesis.py", "5gram-*.gz", "--google-books", "--per-year", "6000", "--ratings", "ratings.tsv")

    assert "Followed 'gay' against bright, cheerful, lesbian, bisexual" in printed
    table = pd.read_csv(tmp_path / "output/thesis/table.csv", index_col="model")
    assert list(table.index) == MODELS
    assert (table["rated"] == len(rated)).all() and (table["r"] > 0.3).all()
    assert [path.read_bytes()[:4] for path in tmp_path.glob("output/thesis/*.png")] == [PNG, PNG]


def test_the_thesis_script_chooses_a_changed_word_in_any_other_corpus(run, tmp_path):
    tv.evaluate.synthetic_corpus(3, 30_000, n_gradual=0).corpus.save(tmp_path / "made-up.corpus")
    assert "Followed 'sudden" in run("thesis.py", "made-up.corpus", "--epochs", "3")
