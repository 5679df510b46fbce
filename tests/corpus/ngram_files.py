"""Writes the same made-up n-grams in each of Google's layouts."""

import gzip
import zipfile

import numpy as np


def made_up_counts(n_ngrams=60, seed=0):
    """Return {n-gram: {year: count}}."""
    random = np.random.default_rng(seed)
    words = ["the", "The", "cat", "sat", "on", "mat", "café", "dog", "ran", "far"]
    ngrams = sorted({" ".join(random.choice(words, 3)) for _ in range(n_ngrams)} | {'" the cat', "a_b cat sat"})
    return {
        ngram: {int(year): int(random.integers(1, 500)) for year in sorted(random.choice(range(1990, 2010), 8, False))}
        for ngram in ngrams
    }


def lines(ngram, counts, release):
    if release == 2020:
        return [ngram + "".join(f"\t{year},{count},1" for year, count in counts.items())]
    return [f"{ngram}\t{year}\t{count}\t1" + "\t1" * (release == 2009) for year, count in counts.items()]


def tagged_copies(ngram):
    rest = ngram.split(" ", 1)[1]
    return [f"{ngram}_NOUN", f"_DET_ {rest}", f",_. {rest}", f"_._ {rest}", f"_START_ {rest}", f"{rest} _END_"]


def write_shards(folder, counts, release, n_shards=3):
    folder.mkdir(exist_ok=True)
    paths = []
    for shard in range(n_shards):
        rows = []
        for ngram in list(counts)[shard::n_shards]:
            for spelling in [ngram, *(tagged_copies(ngram) if release > 2009 else [])]:
                rows += lines(spelling, counts[ngram], release)
        data = "".join(f"{row}\n" for row in rows).encode()
        paths.append(folder / f"shard-{shard}.{'csv.zip' if release == 2009 else 'gz'}")
        if release == 2009:
            with zipfile.ZipFile(paths[-1], "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("shard.csv", data)
        else:
            paths[-1].write_bytes(gzip.compress(data))
    return paths
