"""The English wording of the messages of `large_files`, by key."""

WORDING = {
    "reason.few_in_sample": 'The sample of this large file holds fewer than {fewest} of "{group}" or of its reference.',
    "task.estimating": "Estimating the groups",
    "task.counting": "Adding up the file's parts",
    "task.sampling": "Drawing a sample of the file",
    "task.fitting_sample": "Fitting the controls on the sample",
    "task.after_controls": "Measuring the gaps after controls",
    "parts.rounded": "In a file of this size, applicants with like probabilities share their mean. That can move a "
    "gap by about 1% of itself, and widens the intervals slightly. The match rates count all the file's rows.",
    "parts.no_causes": "This file has more than {most:count} rows, so it was audited in parts, from the columns that "
    "the study names. Every applicant is counted. Proxies and drivers need the other columns, and were not looked "
    "for: run the study on a sample of the file to see them.",
    "parts.no_ranking": 'The score "{column}" has too many different values to be ranked in parts, so its AUC, '
    "calibration, ROC curves and stability are not measured. Round it to three or four digits to have them.",
    "parts.no_slices": '"{column}" has too many different values to be followed band by band in parts, so rates along '
    "it and its stability are not measured. Its groups are counted in full. Round it to have the rest.",
    "parts.no_window": "A file of this size is not searched for loans that are too young to have an outcome, unless "
    'the study names their date. If "{column}" says when each loan was made, give it as the outcome\'s "date".',
    "parts.sampled": "The gaps after controls are summed over every row, by models that were fitted on a sample of "
    "{rows:row|rows}. They may differ from those of a whole read, within their intervals.",
    "parts.no_examination": "This file has more than {most:count} rows, so it has no regressions, matched pairs or "
    "outliers, which need every row at once. To have them, examine one year or one product at a time, from a smaller "
    "file.",
}
WARNINGS = {"parts.no_window": (None, "limitation")}
