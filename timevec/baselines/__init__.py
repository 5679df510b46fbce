"""The published methods that timevec is compared with, on the same training loop and with the same queries."""

from timevec.baselines.aligning import align, aligned, from_keyed_vectors, train_separately
from timevec.baselines.change_points import mean_shift, split_change
from timevec.baselines.count_based import cooccurrence_change, frequency_change, ppmi_change
from timevec.baselines.shared_space import compass, sequential

__all__ = [
    "align",
    "aligned",
    "compass",
    "cooccurrence_change",
    "frequency_change",
    "from_keyed_vectors",
    "mean_shift",
    "ppmi_change",
    "sequential",
    "split_change",
    "train_separately",
]
