import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.stats import ortho_group

from timevec import baselines, evaluate
from timevec.baselines import mappings

SIZE = 8
WORDS = [f"w{i}" for i in range(400)]


def keyed(vectors, words=WORDS):
    result = KeyedVectors(vectors.shape[1])
    result.add_vectors(words, vectors)
    return result


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def transformed(method, vectors, rng):
    if method == "procrustes":
        return 3 * vectors @ ortho_group.rvs(SIZE, random_state=rng)
    stretched = vectors @ (np.eye(SIZE) + 0.3 * rng.normal(size=(SIZE, SIZE)))
    return stretched + rng.normal(size=SIZE) * (method == "linear")


@pytest.mark.parametrize("method", ["procrustes", "linear", "local"])
@pytest.mark.parametrize(("reference", "chained"), [(None, False), (None, True), (1991, True), (1990, False)])
def test_a_known_transformation_is_undone_whatever_the_vocabularies(method, reference, chained, rng):
    vectors, models = rng.normal(size=(400, SIZE)), {}
    for year in (1992, 1990, 1993, 1991):
        kept = rng.permutation(400)[:350]
        models[year] = keyed(transformed(method, vectors, rng)[kept], [WORDS[row] for row in kept])
    model = baselines.from_keyed_vectors(models, method, reference, chained, neighbors=50)
    assert model.periods == [1990, 1991, 1992, 1993]
    assert model.change_scores().max() < 1e-6
    assert set(model.at(1991).index_to_key) == set(models[1991].index_to_key)
    if method != "procrustes":
        home = models[reference or 1993]
        assert np.allclose(model.at(reference or 1993)[home.index_to_key], home.vectors, atol=1e-4)
    assert baselines.from_keyed_vectors(models, None).change_scores().median() > 0.01


def test_only_local_regression_undoes_two_maps_at_once(rng):
    source = rng.normal(size=(400, SIZE))
    source[:, 0] += np.repeat([10, -10], 200)
    target = np.vstack([transformed("local", half, rng) for half in np.split(source, 2)])
    models = {1: keyed(source), 2: keyed(target)}
    assert baselines.from_keyed_vectors(models, "local", neighbors=50).change_scores().max() < 1e-6
    assert baselines.from_keyed_vectors(models, "linear").change_scores().max() > 1e-3


@pytest.mark.parametrize("neighbors", [40, 1000])
def test_local_regression_matches_a_plain_loop(neighbors, rng):
    source, target = rng.normal(size=(120, SIZE)).astype(np.float32), rng.normal(size=(100, SIZE)).astype(np.float32)
    anchors = np.sort(rng.permutation(120)[:100])
    known = source[anchors]
    expected = []
    for vector in source:
        near = np.argsort(-(known @ vector) / np.linalg.norm(known, axis=1))[:neighbors]
        expected.append(vector @ np.linalg.lstsq(known[near], target[near])[0])
    assert np.allclose(mappings.local(source, anchors, target, neighbors), expected, atol=1e-3)


def test_chaining_bridges_periods_that_share_no_words(rng):
    vectors = rng.normal(size=(400, SIZE))
    parts = [slice(0, 200), slice(100, 300), slice(200, 400)]
    models = {year: keyed(transformed("linear", vectors, rng)[part], WORDS[part]) for year, part in enumerate(parts)}
    assert baselines.from_keyed_vectors(models, "linear", chained=True).change_scores().max() < 1e-6
    with pytest.raises(ValueError, match="the periods 0 and 2 share 0 attested words"):
        baselines.from_keyed_vectors(models, "linear")


def test_real_counts_are_kept_and_made_up_ones_are_not(rng, tmp_path):
    vectors = rng.normal(size=(400, SIZE))
    counted = keyed(vectors)
    for row, word in enumerate(WORDS):
        counted.set_vecattr(word, "count", 2 * (400 - row))
    assert baselines.from_keyed_vectors({1: counted, 2: counted}).counts[1, :2].tolist() == [800, 798]

    vectors[0] = 0
    keyed(vectors).save_word2vec_format(tmp_path / "vectors.txt")
    model = baselines.from_keyed_vectors({1: counted, 2: KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt")})
    assert model.at(2).index_to_key == WORDS[1:]
    assert not model.parameters["counted"]


def test_aligning_leaves_the_training_as_it_was():
    corpus = evaluate.synthetic_corpus(3, 10_000).corpus
    separate = baselines.train_separately(corpus, vector_size=SIZE, workers=1)
    first = baselines.align(separate, "linear").change_scores()
    baselines.align(separate, "procrustes")
    assert baselines.align(separate, "linear").change_scores().equals(first)
    assert baselines.aligned(corpus, "linear", vector_size=SIZE, workers=3).change_scores().equals(first)


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({1: keyed(np.ones((400, 4)))}, "two periods or more"),
        ({1: keyed(np.ones((400, 4))), 2: keyed(np.ones((400, 5)))}, "must have size 4; 2 has 5"),
        ({1: keyed(np.ones((400, 4))), 2: keyed(np.full((400, 4), np.nan))}, "vectors of 2 hold NaN"),
        ({1: keyed(np.ones((400, 4))), 2: np.ones((400, 4))}, "must be gensim KeyedVectors"),
    ],
)
def test_unusable_models_are_refused(models, message):
    with pytest.raises((ValueError, TypeError), match=message):
        baselines.from_keyed_vectors(models)
