"""Pages to hand on: each is one HTML file, with no scripts and nothing to fetch."""

from monoopt.export.report.conflicts import audit_page, relabelling_page
from monoopt.export.report.model import model_page
from monoopt.export.report.page import deliver

__all__ = ["audit_page", "deliver", "model_page", "relabelling_page"]
