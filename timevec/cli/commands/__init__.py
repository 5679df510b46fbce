"""One module for each command: its docstring is its help, ``add_options`` its options and ``run`` its action.

``--help`` imports them all, so they reach the library through ``tv``, or import it inside a function.
"""

COMMANDS = (
    "train",
    "update",
    "changed",
    "word",
    "examine",
    "collocates",
    "shares",
    "senses",
    "concordance",
    "rescore",
    "new-words",
    "date",
    "analogy",
    "compare",
    "track",
    "plot",
    "report",
    "export",
    "info",
)
