"""A study and its results, in one file."""

from fairdesk.engine.project.file import SUFFIX, load_project, project_bytes, save_project
from fairdesk.engine.project.period import Drift, LimitCheck, Period
from fairdesk.engine.project.project import Project

__all__ = ["SUFFIX", "Drift", "LimitCheck", "Period", "Project", "load_project", "project_bytes", "save_project"]
