import matplotlib
import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def figures_off_screen():
    matplotlib.use("agg")
    yield
    pyplot.close("all")
