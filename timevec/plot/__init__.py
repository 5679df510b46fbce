"""Figures of change, drawn with matplotlib. Each function takes ``ax=`` and returns its Axes."""

from timevec.plot.comparison import compare
from timevec.plot.dates import date
from timevec.plot.lines import frequency, self_similarity, similarity
from timevec.plot.overview import heatmap, timeline
from timevec.plot.own_words import collocates, examine, shares
from timevec.plot.sense_shares import senses
from timevec.plot.tracks import track
from timevec.plot.word_path import path

__all__ = [
    "collocates",
    "compare",
    "date",
    "examine",
    "frequency",
    "heatmap",
    "path",
    "self_similarity",
    "senses",
    "shares",
    "similarity",
    "timeline",
    "track",
]
