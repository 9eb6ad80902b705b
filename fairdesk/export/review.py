"""The files of matched pairs. They hold applicants' rows, so they are only written when they are asked for."""

from fairdesk.engine.display.csv_file import csv_bytes
from fairdesk.engine.display.xlsx_file import review_bytes
from fairdesk.engine.report.file_review import Review
from fairdesk.export import WORKBOOK


def review_files(review: Review) -> dict[str, bytes]:
    pairs = review.pairs
    return {f"{pairs.name}.csv": csv_bytes(pairs.columns, pairs.lines), WORKBOOK: review_bytes(review.workbook)}
