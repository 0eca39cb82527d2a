"""Findings as one self-contained HTML page, for people who have no Jupyter."""

from annowidgets.report.pages import write_report

__all__ = ["write_report"]
