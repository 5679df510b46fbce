"""What every solver and baseline trains with: blocks of text, rounds of workers, and plain SGNS."""

from timevec.training.monitor import Monitor
from timevec.training.settings import Settings
from timevec.training.static import Embedding, train_static
from timevec.training.threads import map_in_threads

__all__ = ["Embedding", "Monitor", "Settings", "map_in_threads", "train_static"]
