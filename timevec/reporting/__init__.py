"""The report: one self-contained web page on a model's findings."""

from timevec.reporting.page import report

__all__ = ["report"]
