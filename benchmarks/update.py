"""Five yearly updates of the abstracts, against training again on all of them.

python benchmarks/update.py DATA
"""

import sys
import time

import numpy as np
from tasks import Data

from timevec import Corpus, TimeWord2Vec


def main(folder: str) -> None:
    corpus = Data(folder).abstracts()
    years = corpus.documents["period"].to_numpy()
    seen = corpus.select(years <= 2019)
    model = TimeWord2Vec(seen, progress=False)
    for year in range(2020, 2025):
        later, started = corpus.select(years == year), time.perf_counter()
        model = model.update(later, earlier=seen)
        seconds, seen = time.perf_counter() - started, Corpus.concat([seen, later])
    started = time.perf_counter()
    again = TimeWord2Vec(corpus, progress=False)
    print(f"The last update took {seconds:.1f} s, and training again {time.perf_counter() - started:.1f} s")
    found, top = model.most_changed(None, max_q=0.05).index, again.most_changed(100).index
    print(f"Finds: {len(found):,} against {len(again.most_changed(None, max_q=0.05)):,}")
    print(f"Of its top 100, the updates find {top.isin(found).sum()}")
    print(f"and have {top.isin(model.most_changed(100).index).sum()} in their own top 100")
    print(f"Counts are exact: {np.array_equal(model.counts[:, model.rows(again.words)], again.counts)}")
    arrivals = model.new_words().index
    print(f"Of {len(arrivals):,} new words, {arrivals.isin(again.new_words().index).mean():.1%} are new there too")


if __name__ == "__main__":
    main(sys.argv[1])
