"""What a model must learn from its corpus so that its counts alone can date a text and tell which words arrive."""

import numpy as np

from timevec.contexts import Design
from timevec.contexts.counting import count_labels
from timevec.corpus import Corpus
from timevec.corpus.assembly import count_ids
from timevec.frequency.calibration import calibrate
from timevec.support.tasks import Runner
from timevec.vectors.arrivals import WITNESSES


def frequency_extras(corpus: Corpus, words: list[str], design: Design, runner: Runner) -> dict[str, np.ndarray]:
    """Return the extra arrays for a model of ``words`` that was trained on ``corpus``."""
    rows, n_witnesses = corpus.rows_in(words), np.zeros(len(words), np.int32)
    if design.by_sentence:
        counted = count_ids(corpus.tokens, corpus.sentence_starts, None, len(rows)) // 5  # one use is in five 5-grams
    else:
        counted = count_labels(corpus, design.starts, design.witnesses, runner)
    n_witnesses[rows[rows >= 0]] = counted[rows >= 0]
    calibration = calibrate(corpus, words, design, runner)
    return {WITNESSES: n_witnesses} | ({} if calibration is None else calibration.as_extras())
