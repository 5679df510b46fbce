"""`examine`, `collocates` and `shares`, with their figures and commands, and the kind "spelling"."""

import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import timevec as tv
from timevec.changes.variants import Variants, slips
from timevec.corpus.queries import NoMatchWarning

WORDS = ["mouse", "drift", "lawa", "fooda", "the"]


def rewritten(speeches, read, pattern, replacement, years="1|2"):
    texts = speeches["text"].str.replace(pattern, replacement, regex=True, flags=re.IGNORECASE)
    return read(speeches.assign(text=texts.where(speeches["date"].str.match(years), speeches["text"])))


def test_a_words_row_is_that_of_most_changed_but_for_the_correction(party_model, party_corpus):
    table, ranked = tv.examine(party_model, party_corpus, WORDS), party_model.most_changed(None).loc[WORDS]
    assert table.columns.tolist() == ranked.columns.tolist()
    corrected = ["q_value", "verdict"]
    pd.testing.assert_frame_equal(table.drop(columns=corrected), ranked.drop(columns=corrected), atol=1e-3)
    alone = tv.examine(party_model, party_corpus, "lawa")
    assert alone["q_value"].item() == alone["p_value"].item()
    np.testing.assert_allclose(table["q_value"], false_discovery_control(table["p_value"]), rtol=0.2)


def test_phrases_patterns_and_lists_need_no_vector(party_model, speeches, read):
    corpus = rewritten(speeches, read, "mouse", "of rodent")
    queries = {"phrase": "of rodent", "pattern": "rod*", "list": ["of rodent", "drift"], "still": "law*"}
    table = tv.examine(party_model, corpus, queries)
    assert table["verdict"].tolist()[:3] == ["changed"] * 3
    assert table.loc["phrase", "kind"] == "sense"
    assert table.loc["still", "change"] < 0.05
    assert (table["count_before"] + table["count_after"]).tolist() == corpus.counts_of(queries.values()).sum(0).tolist()
    tracked = tv.track(party_model, corpus, queries, "schoola", "farma")
    assert tracked.loc["phrase", "value"].iloc[-1] > 0 > tracked.loc["phrase", "value"].iloc[0]
    assert tv.senses(party_model, corpus, ["of rodent", "drift"]).counts.sum() == tracked.loc["list", "count"].sum()


def test_a_span_gives_a_second_change_its_verdict(party_model, speeches, read):
    corpus = rewritten(speeches, read, "seaa", "lawa", "19[78]")
    early, late = (tv.examine(party_model, corpus, "lawa", *span).iloc[0] for span in ((None, 1980), (1970, None)))
    assert (early["when"], late["when"]) == (1970, 1990)
    assert early["verdict"] == late["verdict"] == "changed"
    assert tv.examine(party_model, corpus, "lawa", 1970, 1980)["change"].item() < 0.1
    for span in (1980, 1970), (2050, None):
        with pytest.raises(ValueError, match="two periods with text"):
            tv.examine(party_model, corpus, "lawa", *span)


def test_a_span_may_reach_beyond_the_corpus(party_model, party_corpus):
    wide, whole = (tv.examine(party_model, party_corpus, WORDS, *span) for span in ((1700, 2100), ()))
    pd.testing.assert_frame_equal(wide, whole)


def test_few_lists_find_anything_with_the_authors_shuffled(party_model, party_corpus):
    found = []
    for seed in range(20):
        corpus = tv.evaluate.shuffle_periods(party_corpus, groups="author", seed=seed)
        found.append(tv.examine(party_model, corpus, corpus.words[::10], groups="author")["q_value"].min() <= 0.05)
    assert sum(found) <= 4


def test_what_cannot_be_tested_keeps_its_row_and_is_named(party_model, speeches, read):
    corpus = rewritten(speeches, read, "mouse", "newcomer", "199")
    with pytest.warns(NoMatchWarning, match="'zz'"), pytest.warns(UserWarning, match="'newcomer' cannot be tested"):
        table = tv.examine(party_model, corpus, ["zz", "newcomer", "drift"])
    assert table["verdict"].tolist() == ["unclear", "unclear", "changed"]
    with pytest.warns(NoMatchWarning):
        assert tv.examine(party_model, corpus, "zz")["change"].isna().all()


def test_a_query_of_too_few_witnesses_has_no_size(party_model, speeches, read):
    is_theirs = speeches["author"].isin(speeches["author"].iloc[[0, -1]])
    corpus = read(speeches.assign(text=speeches["text"].mask(is_theirs, speeches["text"].str.replace("law", "own"))))
    with pytest.warns(UserWarning, match="cannot be tested"):
        table = tv.examine(party_model, corpus, "own*", groups="author")
    assert table[["change", "change_low", "change_high"]].isna().all(axis=None)


def test_a_model_that_kept_nothing_of_the_engine_will_do(party_model, party_corpus):
    own = party_model.result
    bare = tv.TemporalVectors(own.words, own.timeline, own.counts, own.period_tokens, own.word_vectors)
    assert tv.examine(bare, party_corpus, WORDS).loc["mouse", "verdict"] == "changed"


@pytest.mark.parametrize(("source", "kind"), [("seaa", "spelling"), ("warb", "sense")])
def test_taking_in_a_words_uses_is_spelling_only_if_it_is_spelt_alike(speeches, read, source, kind):
    corpus = rewritten(
        speeches.assign(text=speeches["text"].str.replace("lawa", "feaa")), read, source, "feaa", "19[67]"
    )
    model = tv.TimeWord2Vec(corpus, vector_size=32, workers=1, progress=False)
    for table in model.most_changed(None), tv.examine(model, corpus, "feaa"), tv.compare(model, corpus, at=1980):
        assert table.loc["feaa", "kind"] == kind
        assert kind == "sense" or table.loc["feaa", "evidence"] == 'also stands for "seaa" before'


def test_spellings_share_a_row_only_where_a_slip_is_a_rule(speeches, read):
    def shared(corpus):
        rows = Variants(corpus).shared_rows(np.arange(len(corpus.words)))
        return {frozenset([word, corpus.words[row]]) for word, row in zip(corpus.words, rows, strict=True)}

    long_s = shared(rewritten(speeches, read, "s(?=[a-z])", "f", "19[67]"))
    assert {frozenset(["seaa", "feaa"]), frozenset(["mouse", "moufe"]), frozenset(["schoolb", "fchoolb"])} <= long_s
    assert frozenset(["laws", "lawf"]) not in long_s
    assert {len(own) for own in shared(rewritten(speeches, read, "seaa", "feaa", "19[67]"))} == {1}


def test_the_contexts_that_set_two_sides_apart_are_no_spellings_of_each_other(speeches, read):
    corpus = rewritten(speeches, read, "s(?=[a-z])", "f", "19[67]")
    model = tv.TimeWord2Vec(corpus, vector_size=32, workers=1, progress=False)
    table = tv.compare(model, corpus, at=1980)
    for before, after in table[["contexts_before", "contexts_after"]].to_numpy():
        assert not re.search("s[a-z]", before)
        assert not set(before.split()) & set(re.sub("s(?=[a-z])", "f", after).split())


def test_a_word_does_not_change_because_its_neighbors_are_respelt(speeches, read):
    corpus = rewritten(speeches, read, "s(?=[a-z])", "f", "19[67]")
    model = tv.TimeWord2Vec(corpus, vector_size=32, workers=1, progress=False)
    assert model.change_scores()[["anchor", "the", "of"]].max() < 0.15


def test_slips_against_a_plain_comparison():
    def variants(word):
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        changed = {start + letter + end[n:] for start, end in cuts for letter in ["", *"abé"] for n in (0, 1)}
        return (changed | {start + end[1::-1] + end[2:] for start, end in cuts}) - {word}

    rng = np.random.default_rng(0)
    words = sorted({"".join(rng.choice(list("abé"), rng.integers(3, 6))) for _ in range(200)})
    assert (slips(words).toarray() > 0).tolist() == [[other in variants(one) for other in words] for one in words]
    numbers = slips(["fame", "same", "wife", "wise", "wide", "Maße", "masse"]).toarray()
    assert numbers[0, 1] == numbers[2, 3] != numbers[2, 4]
    assert numbers[1, 0] != numbers[0, 1] and numbers[5, 6] > 0


@pytest.mark.parametrize("side", [None, "left", "right"])
@pytest.mark.parametrize("query", [["mouse"], ["the of", "bank"]])
def test_collocates_agree_with_a_plain_count(party_corpus, query, side):
    table = tv.collocates(party_corpus, query, 3, side)
    for period in party_corpus.periods:
        pairs, totals, n_uses = Counter(), Counter(), 0
        for words in party_corpus.sentences(period):
            totals.update(words)
            for run in map(str.split, query):
                for at in (at for at in range(len(words)) if words[at : at + len(run)] == run):
                    n_uses += 1
                    pairs.update(words[max(at - 3, 0) : at] * (side != "right"))
                    pairs.update(words[at + len(run) :][:3] * (side != "left"))
        own = table.loc[period]
        assert own["count"].to_dict() == pairs
        assert (own["count"] >= 3).is_monotonic_decreasing
        assert own.groupby(own["count"] >= 3)["log_dice"].is_monotonic_decreasing.all()
        np.testing.assert_allclose(
            own["log_dice"], [14 + np.log2(2 * pairs[w] / (n_uses + totals[w])) for w in own.index]
        )


def test_collocates_and_shares_honour_the_counts_of_sentences():
    corpus = tv.Corpus([(1, "a b", 1, 3), (1, "c b", 2, 1), (2, "a c", 3, 2)])
    assert tv.collocates(corpus, "a")["count"].to_dict() == {(1, "b"): 3, (2, "c"): 2}
    assert tv.shares(corpus, ["a", "c"])["share"].tolist() == [0.75, 0.25, 0.5, 0.5]
    with pytest.warns(NoMatchWarning):
        assert tv.collocates(corpus, "z").empty


def test_intervals_of_shares_allow_for_authors_who_keep_to_one_form():
    rng, rows = np.random.default_rng(0), []
    for author, habit in enumerate(rng.beta(1, 1, 200 * 12)):
        words = rng.choice(["lunch", "luncheon"], rng.integers(5, 40), p=[habit, 1 - habit]).tolist()
        rows += [(1700 + author // 12, half, {"author": author}) for half in (words[::2], words[1::2])]
    table = tv.shares(tv.Corpus(rows), ["lunch", "luncheon"], groups="author").xs("lunch", level="name")
    assert 0.84 <= ((table["low"] <= 0.5) & (table["high"] >= 0.5)).mean() <= 0.97


def test_shares_by_a_column_and_of_overlapping_rivals(party_corpus):
    table = tv.shares(party_corpus, {"a": "anchor", "b": "bank"}, by="party")
    assert (table.loc["Red", "share"][:, "a"] > table.loc["Blue", "share"][:, "a"]).all()
    assert table["count"].groupby("name").sum().tolist() == party_corpus.counts_of(["anchor", "bank"]).sum(0).tolist()
    counts = tv.shares(party_corpus, ["bank", "the bank"])["count"].groupby("period").sum()
    assert counts.tolist() == party_corpus.counts_of(["bank"])[:, 0].tolist()
    assert tv.shares(party_corpus, {"a": "anchor", "b": "bank"}, groups=False, by="party").equals(table)
    for queries, message in (["bank", "ban*"], "same uses, as 'bank' and 'ban"), ("bank", "two rivals"):
        with pytest.raises(ValueError, match=message):
            tv.shares(party_corpus, queries)


def test_the_figures(party_model, party_corpus):
    labels = [own.get_text() for own in tv.plot.collocates(tv.collocates(party_corpus, "mouse"), 3).get_yticklabels()]
    assert [label[:-1] for label in labels] == ["school"] * 3 + ["farm"] * 3  # from the top down
    odd = {r"$\bad$": "mouse", "_x": "lawa"}
    for ax, shown in [
        (tv.plot.examine(tv.examine(party_model, party_corpus, odd)), None),
        (tv.plot.shares(tv.shares(party_corpus, odd)), list(odd)),
        (tv.plot.shares(tv.shares(party_corpus, odd, by="party")), ["Blue", "Red"]),
    ]:
        ax.figure.canvas.draw()
        assert shown is None or [text.get_text() for text in ax.get_legend().get_texts()] == shown
    for plot in tv.plot.examine, tv.plot.collocates, tv.plot.shares:
        with pytest.raises(TypeError, match="must come from"):
            plot(pd.DataFrame())


def test_the_commands(command, tmp_path):
    rows = json.loads(command("examine m.model mouse lawa,foo* --corpus texts.csv --json --plot a.png").out)
    assert [row["word"] for row in rows] == ["mouse", "lawa/foo*"]
    assert len(command("collocates texts.csv mouse --period 10 --topn 2 --plot b.png").out.splitlines()) == 9
    command("shares texts.csv --words anchor bank --period 10 --groups author --by party -o s.csv --plot c.png")
    assert pd.read_csv("s.csv").columns.tolist() == ["group", "period", "name", "count", "share", "low", "high"]
    assert len(list(tmp_path.glob("*.png"))) == 3
