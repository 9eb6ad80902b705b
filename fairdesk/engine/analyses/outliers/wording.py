"""The English wording of the messages of `outliers`, by key."""

WORDING = {
    "tab.outliers": "Officers and branches",
    "outliers.more": 'And {n:count} more {n::stands|stand} out: see the table "outliers".',
    "outliers.estimated": "With estimated groups, a unit is tested only if its applicants tell as much as {fewest} "
    "declared ones a side, which takes several hundred. Each is tested against the others.",
    "outliers.stands_out": '{stage}: {by} "{unit}" stands out. Its gap between {group:people} and {reference:people} '
    "is {gap} (95% interval {low} to {high}), against {others} at the others.",
    "outliers.adjusted": "Both are after controls. {caveat}",
    "outliers.none": "{stage}, by {attribute}: of {n:unit|units} large enough to test, none stands out. At their "
    "usual size, a difference from the others of less than {hidden} could go unseen.",
    "outliers.untested": "No officer, branch or dealer can be tested. That needs {fewest} applicants of a group and "
    "{fewest} of the reference in one unit, other units to compare it with, and decisions or prices that vary.",
    "outliers.too_small": "A test needs {fewest} applicants a side, other units to compare with, and outcomes "
    "that vary.",
    "outliers.tested": 'Of {n:unit|units} of "{by}", the number large enough to test is {groups:listed}.',
    "outliers.tested_for": '{n:count} for "{group}"',
    "outliers.none_tested": 'Of {n:unit|units} of "{by}", none is large enough to test.',
    "outliers.unit": "{by}: {unit}",
    "outliers.method": "Each unit is tested against the others, so a gap that all of them share is a focal point, and "
    "makes no outlier.",
    "outliers.table": "{stage}: officers, branches and dealers",
    "outliers.small": "A further {n:comparison|comparisons} {n::has|have} fewer than {fewest} applicants a side, and "
    "{n::is|are} not made.",
    "heading.unit": "Unit",
    "heading.of_group": "In the group",
    "heading.unit_gap": "Its gap",
    "heading.others": "The others'",
    "heading.detectable": "Could hide",
    "heading.detectable.about": "The difference from the other units that one of this size would show four times in "
    "five. A smaller one may go unseen.",
}
