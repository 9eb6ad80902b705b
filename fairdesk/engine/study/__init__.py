"""The study's schema, checks and file."""

from fairdesk.engine.study.file import load_study, parse_study, save_study, study_settings, study_text
from fairdesk.engine.study.schema import Study

__all__ = ["Study", "load_study", "parse_study", "save_study", "study_settings", "study_text"]
