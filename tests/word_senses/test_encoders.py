import sys

import numpy as np
import pytest

import timevec as tv


@pytest.fixture
def by_topic(vocabularies):
    """An encoder that counts each topic's words, and keeps what it was asked."""

    def encoder(texts, spans):
        encoder.asked += [text[start:end] for text, (start, end) in zip(texts, spans, strict=True)]
        return [[sum(word in words for word in text.split()) for words in vocabularies.values()] for text in texts]

    encoder.asked = []
    return encoder


def test_a_function_describes_the_uses_up_to_a_cap(sense_model, sense_corpus, by_topic):
    senses = tv.senses(sense_model, sense_corpus, "mouse", encoder=by_topic, max_uses=200)
    assert by_topic.asked == ["mouse"] * 200
    encoded = senses.uses.dropna(subset="sense")
    assert (len(senses.uses), len(encoded)) == (390, 200)
    assert (encoded["sense"] == encoded["topic"].map({"farm": 1, "office": 2})).all()
    assert senses.first_uses().loc[2, "period"].min() == 1960
    assert len(tv.senses(sense_model, sense_corpus, "oat", encoder=by_topic).labels) == 1


def test_an_encoder_can_see_what_the_model_cannot(sense_model, sense_corpus):
    def by_length(texts, spans):
        return np.eye(2)[[len(text) % 2 for text in texts]]

    uses = tv.senses(sense_model, sense_corpus, "oat", encoder=by_length).uses
    parities = (uses["left"] + uses["right"]).str.len() % 2
    assert len(set(zip(uses["sense"], parities, strict=True))) == uses["sense"].nunique() == 2


def test_rescore_ranks_by_the_encoder(sense_model, sense_corpus, by_topic):
    table = tv.rescore(sense_model, sense_corpus, ["oat", "bank", "mouse"], by_topic, max_uses=100)
    assert list(table.index) == ["mouse", "bank", "oat"]
    assert table.loc["mouse", ["when", "uses_before", "uses_after"]].tolist() == [1970, 50, 50]
    assert table.loc["mouse", "centroid"] > 0.3 > 0.1 > table.loc["bank", "centroid"]
    assert len(by_topic.asked) == table[["uses_before", "uses_after"]].to_numpy().sum() == 290
    assert tv.rescore(sense_model, sense_corpus, table, by_topic, max_uses=100).index.equals(table.index)
    assert tv.rescore(sense_model, sense_corpus, [], by_topic).empty


def test_rescore_compares_two_periods_and_names_a_word_that_it_cannot_score(sense_model, sense_corpus, by_topic):
    with pytest.warns(UserWarning, match="'oat', lack two uses"):
        table = tv.rescore(sense_model, sense_corpus, ["oat", "mouse"], by_topic, 1950, 1975)
    assert table["uses_after"].to_dict() == {"mouse": 100, "oat": 0}
    assert list(table["change"].isna()) == [False, True]
    assert tv.rescore(sense_model, sense_corpus, "mouse", by_topic, 1950, 1960)["change"].item() < 0.2


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (3, "Hugging Face name, a folder or a function"),
        (lambda texts, spans: np.ones((2, 4)), "one vector for each of 390"),
        (lambda texts, spans: np.full((len(texts), 4), np.nan), "NaN"),
    ],
)
def test_a_bad_encoder_is_refused(sense_model, sense_corpus, encoder, message):
    with pytest.raises(ValueError, match=message):
        tv.senses(sense_model, sense_corpus, "mouse", encoder=encoder)


def test_without_the_extra_one_line_says_how_to_get_it(sense_model, sense_corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"^[^\n]*pip install '\.\[contextual\]'[^\n]*$"):
        tv.rescore(sense_model, sense_corpus, ["mouse"], "google-bert/bert-base-uncased")
