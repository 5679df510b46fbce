"""The statistics of change, from arrays to arrays. docs/statistics.md states each step.

`cells` holds the data. `constancy` tests it, against an `empirical_null` where witnesses were guessed. `dating` dates
a change, `profiles` and `size` measure it, and `shapes` and `knots` give its course in time.
"""

EVIDENT = 0.05
"""The p-value up to which a word has evidence of its own."""
