"""The ways to fit vectors that change over time: the default solver, the thesis's, and sequential training."""
