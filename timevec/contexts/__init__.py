"""From a corpus to context vectors.

`design` says whose and when each text is, by `linking` where nobody named the authors. `sampling` finds the uses of
all words, `weighing` says how much each counts, and `encoder` gives each a vector.
"""

from timevec.contexts.design import Design, design_of, find_design
from timevec.contexts.encoder import ContextEncoder
from timevec.contexts.sampling import UseSample

__all__ = ["ContextEncoder", "Design", "UseSample", "design_of", "find_design"]
