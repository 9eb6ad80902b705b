"""Reads a data file, as the lender exported it, into a typed table. docs/data-files.md gives the rules."""

from fairdesk.engine.data.reading.loading import check_questions, load_table, study_table, table_from_frame

__all__ = ["check_questions", "load_table", "study_table", "table_from_frame"]
