"""Clusters, and files that are audited in chunks."""

WORDING = {
    "cluster.not_installed": "This copy of FairDesk cannot use a cluster. "
    'Install it from its source folder with: pip install ".[cluster]"',
    "cluster.address": '"{address}" is not the address of a cluster. Write it as tcp://HOST:PORT.',
    "cluster.silent": "No cluster answers at {address}. "
    "Check the address and that its scheduler is running, or run without a cluster.",
    "cluster.no_workers": "The cluster at {address} has no workers. Start some, or run without a cluster.",
    "cluster.versions": "The cluster at {address} must have {package} {version}, as this machine has, or its results "
    "could differ. Install that version on its scheduler and every worker, or run without a cluster.",
    "cluster.lost": "The cluster at {address} stopped before the work was done. "
    "Check its scheduler and its workers' memory, or run without a cluster.",
    "values.many": "too many different numbers to list",
    "parts.no_causes": "This file has more than {most:count} rows, so it was audited in parts, from the columns that "
    "the study names. Every applicant is counted. Proxies and drivers need the other columns, and were not looked "
    "for: run the study on a sample of the file to see them.",
    "parts.no_ranking": 'The score "{column}" has too many different values to be ranked in parts, so its AUC, '
    "calibration, ROC curves and stability are not measured. Round it to three or four digits to have them.",
    "parts.no_slices": '"{column}" has too many different values to be followed band by band in parts, so rates along '
    "it and its stability are not measured. Its groups are counted in full. Round it to have the rest.",
    "parts.cutoff_outside": "The cut-off {cutoff:exact} lies outside the range of the scores. Check its scale.",
    "task.counting": "Adding up the file's parts",
    "task.connecting": "Connecting to the cluster",
    "parts.sampled": "The gaps after controls are summed over every row, by models that were fitted on a sample of "
    "{rows:row|rows}. They may differ from those of a whole read, within their intervals.",
    "parts.no_examination": "This file has more than {most:count} rows, so it has no regressions, matched pairs or "
    "outliers, which need every row at once. To have them, examine one year or one product at a time, from a smaller "
    "file.",
    "task.sampling": "Drawing a sample of the file",
    "task.fitting_sample": "Fitting the controls on the sample",
    "task.after_controls": "Measuring the gaps after controls",
}
