"""What can be said about reading a data file."""

WORDING = {
    "column.unknown": '{file} has no column "{column}". Its columns are {known:quoted}.',
    "column.misspelt": '{file} has no column "{column}". Did you mean "{nearest}"?',
}
