"""Which words changed: the one engine, and the questions that are put to it.

`engine` takes uses through `timevec.contexts` and `timevec.stats`. `kinds` says what carries a change, and `paths`
moves the vectors. Training and updating (`fitting`), `comparison` and `tracking` differ in the uses that they pass.
"""
