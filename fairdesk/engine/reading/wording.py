"""The English wording of the messages of `reading`, by key."""

WORDING = {
    "column.unknown": '{file} has no column "{column}". Its columns are {known:quoted}.',
    "column.misspelt": '{file} has no column "{column}". Did you mean "{nearest}"?',
    "task.reading": "Reading {file}",
    # Files that cannot be read
    "read.empty": "The file or its sheet is empty. Choose one that has a row for each applicant.",
    "read.no_rows": "There are no rows under the column names. Choose a file that has a row for each applicant.",
    "read.not_a_table": "This is not a table in a format that FairDesk reads. Save it as CSV, xlsx or Parquet. If it "
    "is a text file, set its encoding.",
    "read.damaged": "The file is damaged or cut short ({cause}). Export or copy it again.",
    "read.cut_short": "The file is cut short. Export or copy it again.",
    "read.crashed": "The file is damaged, or too large for this computer's memory. Export it again, as CSV if you can.",
    "read.no_memory": "The file is too large for this computer's memory. Export fewer rows or columns.",
    "read.password": "The file is protected by a password. Open it, and save a copy without one.",
    "read.several_files": "The archive holds several files, such as {names:quoted}. Unzip it, and choose one.",
    "read.folder": "This is a folder with no Parquet files in it. Choose a data file.",
    "read.lakehouse": "This folder belongs to a table in the {kind} format, whose files may hold rows that were since "
    "deleted or replaced. Export the table's current rows as plain Parquet or CSV.",
    "read.stray_cell": 'The sheet "{sheet}" is mostly empty, but reaches as far as {cell}. Delete the rows and columns '
    "outside the table, or copy the table to a new workbook.",
    "read.too_long": "The file has more than {most:count} rows, which is the limit. Use a sample or a shorter period.",
    "read.too_wide": "The file has {count:count} columns, and the limit is {most:count}. Export fewer columns.",
    "read.too_large": "The file unpacks to more than {most:number} GB, which is the limit. Export fewer rows or "
    "columns.",
    "read.ragged": "Line {line} has {found:cell|cells} where the table has {expected:count}. Complete the line, put "
    "quotation marks around any cell that contains the separator, or set the separator and the header row "
    "(header_row).",
    "read.open_quote": "A quotation mark on line {line} opens a cell and is not closed where the cell ends. Close it "
    "or remove it.",
    "read.unknown_encoding": '"{encoding}" is not an encoding. Set encoding to "utf-8", "utf-16" or "cp1252".',
    "read.wrong_encoding": 'Line {line} is not in the encoding "{encoding}". Set another encoding, or leave it out.',
    "read.other_order": 'Row {row:count} under the header repeats the column names in another order, with "{found}" '
    'under "{column}". Give every part of the file the same order of columns.',
    "read.zeros_lost": 'The column "{column}" is read as numbers, so cells such as "{example}" lose their leading '
    'zeros. If they are codes, set the column\'s type to "text".',
    "read.stored_encoding": 'The text in the file cannot be decoded. Set its encoding, such as "cp1252" or "utf-8".',
    "read.bad_separator": '"{separator}" cannot be the separator. Give one character, such as ";", or "tab".',
    "read.no_such_sheet": 'There is no sheet "{sheet}". The sheets are {known:quoted}.',
    "read.no_such_header": "Row {row} is empty or past the end. Set the header row (header_row) to that of the column "
    "names.",
    "read.names_count": "The setting columns gives {given:name|names}, but the file has {found:column|columns}.",
    "read.not_numbers": 'The column "{column}" should hold numbers, but {count:count} of its {of:count} filled cells '
    'do not, such as "{example}". Correct the cells, list them as missing, or set the column\'s type to "text".',
    "read.not_dates": 'The column "{column}" should hold dates, but {count:count} of its {of:count} filled cells do '
    'not, such as "{example}". Write them like 2024-01-31, list them as missing, or set the column\'s type to "text".',
    # Columns that can be read in two ways
    "read.study_point": 'In the column "{column}", "{cell}" may be {low:exact} or {high:exact}, and this file is not '
    "written as the study's was. Export it with a decimal point and no thousands separator, like 1234.5.",
    "read.study_comma": 'In the column "{column}", "{cell}" may be {low:exact} or {high:exact}, and this file is not '
    "written as the study's was. Export it with a decimal comma and no thousands separator, like 1234,5.",
    "read.study_dmy": 'In the column "{column}", the study would read "{cell}" with the day first, but other dates of '
    "this file have the month first. Write the dates like 2024-01-31.",
    "read.study_mdy": 'In the column "{column}", the study would read "{cell}" with the month first, but other dates '
    "of this file have the day first. Write the dates like 2024-01-31.",
    # Notes
    "read.sheet_chosen": 'Of the {count:count} sheets, only "{sheet}", the fullest, is read. Set sheet for another.',
    "read.excel_limit": "The file has exactly {count:count} rows, the most that a sheet in Excel holds. Check that "
    "none were cut off.",
    "read.parts": "The folder is read as one table, from {count:Parquet file|Parquet files}.",
    "read.titles": "The table starts at row {row}, under {count:row|rows} of titles. "
    "If that is wrong, set the header row (header_row).",
    "read.more_header": "The data starts after {count:row|rows} of labels or units under the names in row {row}.",
    "read.no_header": "The first row looks like data, so the columns are numbered. Name them with the setting columns, "
    "or set the header row (header_row) if that row does hold their names.",
    "read.names_replaced": "The setting columns replaces the names in row {row}.",
    "read.renamed": 'More than one column is named "{column}". A later one is called "{renamed}" here.',
    "read.left_out": 'Left out as totals or remarks: {count:row|rows}, starting with "{example}".',
    "read.merged": "Merged cells give their value to every row and column that they cover, in {columns:quoted}.",
    "read.garbled": 'The column "{column}" has garbled letters, as in "{example}", so one value may count as two. The '
    "file may join exports in different encodings: export all of it again as UTF-8.",
    "read.labels_used": "The file's value labels are used in place of its codes in {columns:quoted}.",
    "read.taken_as": 'In the column "{column}", "{example}" is read as {number:exact}. Set the column\'s decimal if '
    "that is wrong.",
    "read.short_years": 'The column "{column}" has years of two digits. They are read as 1930 to 2029: export four '
    "digits if that is wrong.",
    "read.likely_codes": 'The column "{column}" has {codes:quoted} in {count:row|rows}, which may be a code for "not '
    'known". If so, list it as missing or, for an attribute, as unknown. Otherwise it is read as written.',
    # The reconciliation
    "question.decimal": 'In the column "{column}", "{example}" may have a decimal mark or a thousands separator. '
    'Say which is its decimal mark, on the Data page or with decimal = "." or ",".',
    "question.percent": 'The column "{column}" has both "{signed}" and "{bare}", which may be on different scales. '
    'Say whether 5% is 0.05 or 5, on the Data page or with percent = "fraction" or "whole".',
    "question.date_order": 'In the column "{column}", "{example}" may have the day or the month first. Say which on '
    'the Data page (date_order = "dmy" or "mdy").',
    "question.mixed_dates": 'The column "{column}" has dates with the day first ("{dmy}") and with the month first '
    '("{mdy}"). Correct them, or choose an order on the Data page (date_order = "dmy" or "mdy"). Those that do not fit '
    "are then counted.",
    # Cells that a policy cannot read as its study did
    "step.file": "rows in the file",
    "step.empty_rows": "left out: empty rows",
    "step.repeated_headers": "left out: rows that repeat the column names",
    "step.section_titles": "left out: titles between rows",
    "step.totals_rows": "left out: totals rows",
    "step.remarks": "left out: remarks under the table",
    "step.unmatched": "kept, with no demographics: rows whose id is not in {other}",
    "step.disputed": "kept, with no demographics: rows whose id has duplicate lines that disagree in {other}",
    "step.shared_ids": "kept: rows with a duplicate of an earlier row's id",
    "step.repeats": "in {other}: lines with a duplicate id",
    "step.unused": "in {other}: lines that match no row",
    # The second file
    "join.no_id": "{other} is joined on the id. Set the data's id to the column that both files have.",
    "join.no_match": 'No id in {file}, such as "{ours}", is among those in {other}, such as "{theirs}". Check that '
    "both id columns hold the same kind of id.",
    "join.unmatched": "{other} has no line for {count:row|rows}, whose demographics are left empty.",
    "join.disputed": "{other} has lines that disagree for {count:row|rows}, whose demographics are left empty.",
    "join.loosely": "Some ids are joined to those in {other} by ignoring leading zeros or letter case.",
    # Ages
    "age.incomplete": 'The age "{column}" needs a column of birth dates (birth_date), and a date or a column to count '
    "to (as_of).",
    "difference.name_taken": 'The file has a column "{column}" already. Give the difference another name.',
    "difference.types": '"{column}" is "{first}" less "{second}", so both must hold numbers, or both dates.',
    "age.name_taken": 'There is already a column "{column}". Give the derived age another name.',
    "age.bad_date": 'The age "{column}" is taken as of "{date}". Write that date like 2024-12-31, or name a column.',
    "age.not_dates": 'An age is taken from the column "{column}", so its type must be "date".',
    "age.impossible": 'The age "{column}" is left empty in {count:row|rows} where it would be below 0 or above '
    "{oldest}. Check the dates of birth.",
    # fairdesk inspect
}
WARNINGS = {
    "read": (None, "note"),
    "read.taken_as": ("notation", "note"),
    "read.labels_used": ("notation", "note"),
    "read.words_among_numbers": ("words", "note"),
    "read.words_among_dates": ("words_among_dates", "note"),
    "read.likely_codes": ("codes", "note"),
    "read.zeros_lost": ("zeros", "note"),
    "read.no_header": ("no_header", "note"),
    "read.titles": ("titles", "note"),
    "question.decimal": ("decimal", "question"),
    "question.percent": ("percent", "question"),
    "question.date_order": ("date_order", "question"),
    "question.mixed_dates": ("mixed_dates", "question"),
}
