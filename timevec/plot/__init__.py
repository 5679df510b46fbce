"""Figures of change, drawn with matplotlib. Each function takes ``ax=`` and returns its Axes."""

from timevec.plot.dated_tables import collocates, shares, track
from timevec.plot.lines import frequency, self_similarity, similarity
from timevec.plot.overview import date, heatmap, timeline
from timevec.plot.rankings import compare, examine
from timevec.plot.sense_shares import senses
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
