"""From Results to files."""

FORMATS = ("csv", "png", "xlsx", "docx", "pdf")
REVIEW, WORKBOOK = "review", "file_review.xlsx"
