"""From Results to files."""

FORMATS = ("csv", "png", "xlsx", "docx", "pdf")
REVIEW = "review"
