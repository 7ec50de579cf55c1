"""The HTML report, and a fit's display in a notebook."""

from bayescrowd.report.page import notebook_html, write_report

__all__ = ["notebook_html", "write_report"]
