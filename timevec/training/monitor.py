"""What watches a training run: the progress bar, the losses, the callbacks and the checkpoint."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from tqdm import tqdm

from timevec.support.progress import progress_bar
from timevec.training.checkpoint import Checkpoint


@dataclass
class Monitor:
    """Watches the stages of one training run.

    Attributes
    ----------
    progress
        Whether to show progress bars, in a terminal or a notebook.
    checkpoint
        Where the stages keep their state, so that a killed run can go on.
    on_epoch_begin, on_epoch_end
        Called around each epoch with the name of its stage.
    losses
        For each stage, each epoch's mean loss for a word and its context, negative samples included.
    tokens_read, tokens_trained
        Tokens so far, before and after subsampling.
    """

    progress: bool = False
    checkpoint: Checkpoint | None = None
    on_epoch_begin: Callable[[str], None] = lambda stage: None
    on_epoch_end: Callable[[str], None] = lambda stage: None
    losses: dict[str, list[float]] = field(default_factory=dict)
    tokens_read: int = 0
    tokens_trained: int = 0

    def end_epoch(self, stage: str, loss: float, n_pairs: float, n_read: float, n_trained: float) -> None:
        """Note an epoch's summed loss over so many pairs, and the tokens that it read and trained."""
        self.losses[stage].append(loss / n_pairs if n_pairs else math.nan)
        self.tokens_read += int(n_read)
        self.tokens_trained += int(n_trained)
        self.on_epoch_end(stage)

    def bar(self, stage: str, total: float, unit: str = "tokens") -> tqdm:
        """A progress bar that appears only if its stage takes a noticeable time."""
        return progress_bar(stage, unit, total=total, shown=self.progress)
