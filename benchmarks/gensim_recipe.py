"""The usual recipe, with nothing of timevec in it: one gensim model for each period, aligned by Procrustes."""

import copy
import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors, Word2Vec
from scipy.linalg import orthogonal_procrustes

SETTINGS = {"sg": 1, "vector_size": 100, "window": 5, "negative": 5, "sample": 1e-3, "min_count": 5, "epochs": 5}


def train(path: Path, workers: int, seed: int, base: Word2Vec | None = None) -> Word2Vec:
    """Train on a file with a sentence on each line, from random vectors or from a copy of ``base``."""
    if base is None:
        return Word2Vec(corpus_file=str(path), workers=workers, seed=seed, **SETTINGS)
    model = Word2Vec(workers=workers, seed=seed, **SETTINGS)
    model.build_vocab(corpus_file=str(path))
    shared = [word for word in model.wv.index_to_key if word in base.wv]
    ours, theirs = ([side.wv.key_to_index[word] for word in shared] for side in (model, base))
    model.wv.vectors[ours], model.syn1neg[ours] = base.wv.vectors[theirs], base.syn1neg[theirs]
    model.train(corpus_file=str(path), total_words=model.corpus_total_words, epochs=model.epochs)
    return model


def train_periods(
    paths: Sequence[Path], workers: int, seed: int, base: Word2Vec | None = None, side_by_side: bool = True
) -> list[KeyedVectors]:
    """Train a model on each file: ``side_by_side``, longest first, or one after another with all workers each."""
    at_once = min(workers, len(paths)) if side_by_side else 1
    # Processes, because gensim counts its vocabulary in Python.
    with ProcessPoolExecutor(at_once, multiprocessing.get_context("spawn")) as pool:
        models = {
            path: pool.submit(train, path, workers // at_once, seed + paths.index(path), base)
            for path in sorted(paths, key=os.path.getsize, reverse=True)
        }
    return [models[path].result().wv for path in paths]


def procrustes(periods: Sequence[KeyedVectors]) -> list[KeyedVectors]:
    """Normalise and centre each period's vectors, and rotate them onto the last period's."""
    aligned = [copy.copy(vectors) for vectors in periods]
    for vectors in aligned:
        unit = vectors.get_normed_vectors()
        vectors.vectors, vectors.norms = unit - unit.mean(axis=0), None
    last = aligned[-1]
    for vectors in aligned[:-1]:
        shared = [word for word in vectors.index_to_key if word in last]
        vectors.vectors = vectors.vectors @ orthogonal_procrustes(vectors[shared], last[shared])[0]
    return aligned


def ranked(first: KeyedVectors, last: KeyedVectors) -> pd.Series:
    """Return the cosine distance of each word that both periods have, largest first."""
    shared = [word for word in first.index_to_key if word in last]
    before, after = (side[shared] / np.linalg.norm(side[shared], axis=1, keepdims=True) for side in (first, last))
    return pd.Series(1 - np.vecdot(before, after), index=shared).sort_values(ascending=False)
