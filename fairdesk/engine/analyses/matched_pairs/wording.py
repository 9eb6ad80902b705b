"""The English wording of the messages of `matched_pairs`, by key."""

WORDING = {
    "tab.pair_counts": "Matched pairs",
    "export.review": "Save the matched pairs…",
    "pairs.likely": "The groups of {attributes:quoted} are estimated. Pairs take only applicants who declared their "
    "group or are over {least}% likely to be in it, and some will be in another.",
    "pairs.denial": 'Of {cases:denied applicant|denied applicants} in "{group}", {pairs:count} {pairs::is|are} '
    'matched with an approved one in "{reference}" who is no better qualified. The other way round, {reverse:count} '
    "of {reverse_cases:count} {reverse::is|are}.",
    "pairs.price": 'Of {cases:borrower|borrowers} in "{group}" who paid more than expected, {pairs:count} '
    '{pairs::is|are} matched with one in "{reference}" who is no better qualified and paid less. The other way round, '
    "{reverse:count} of {reverse_cases:count} {reverse::is|are}.",
    "pairs.test": 'Of {cases:applicant|applicants} in "{group}" who fared worse than expected in "{test}", '
    '{pairs:count} {pairs::has|have} a match in "{reference}" who fared better. The other way, {reverse:count} of '
    "{reverse_cases:count} do.",
    "tab.review_conclusions": "Reviewers' conclusions",
    "conclusion.justified": "Justified",
    "conclusion.not_justified": "Not justified",
    "conclusion.unclear": "Unclear",
    "conclusion.other": "In other words",
    "conclusion.unread": "No conclusion",
    "conclusions.counted": "Of {n:pair|pairs} in the reviewers' workbooks, the difference was found justified in "
    "{justified:count}, not justified in {not_justified:count} and unclear in {unclear:count}. {other:count} have a "
    "conclusion in other words, and {unread:count} have none.",
    "conclusions.no_workbook": "This cannot be opened as a workbook. Give the file of matched pairs that the reviewers "
    "filled in.",
    "conclusions.other_study": 'This workbook is of another study, or has lost its sheet "About". Open the project '
    "that it came from.",
    "conclusions.no_pairs": 'No sheet has pairs under the headings "Attribute", "Applicant\'s group" and "Conclusion".',
    "review.mark": "Keep this line, by which FairDesk knows the study when the workbook comes back: {mark}",
    "review.within": 'A pair may be up to {most:exact} apart in "{column}", either way.',
    "review.file": "File",
    "heading.fact": "Fact",
    "heading.applicant": "Applicant",
    "heading.comparator": "Comparator",
    "pairs.none": "No applicant who was denied, or paid more, has a match in the reference group who is no better "
    "qualified.",
    "pairs.method": "A matched pair has the same segment and categories, and a comparator who is no better on any "
    "numeric control. A comparator serves at most {uses} times. Every lender has pairs both ways: they say which "
    "files to read, and are no finding.",
    "pairs.most_searched": "Only the {most:count} most unexpected cases of each group are searched.",
    "heading.stage": "Stage",
    "heading.cases": "Cases",
    "heading.cases.about": "The group's applicants who were denied, or who paid more than the controls predict.",
    "heading.pairs": "Pairs",
    "heading.reverse_cases": "The reference's cases",
    "heading.reverse_pairs": "Reverse pairs",
    "heading.reverse_pairs.about": "Pairs in which the reference's applicant fared worse.",
    "review.pairs": "There {n::is|are} {n:matched pair|matched pairs} to review.",
    "review.of": "Matched pairs from {file}.",
    "review.private": "This workbook holds applicants' rows. Keep it as you keep the loan file.",
    "review.how": "Each line is a pair, the most unexpected first. Where the two differ, the cells are coloured. Read "
    "both files, and write what explains the difference, and your conclusion, in the last two columns.",
    "review.row_numbers": "The study names no identifier, so each applicant is given by the number of its row. The "
    "first row under the headings is 1, and rows that are not data, or are another lender's, are not counted.",
    "review.counts": '{stage}, by {attribute}: "{group}" has {pairs:pair|pairs}, and {reverse:reverse pair|reverse '
    "pairs}.",
    "review.not_matched": "{stage}: the pairs may differ in {controls:quoted}, which have no clear effect in the "
    "regression.",
    "review.more_is_worse": "{stage}: a higher value is taken to be worse in {controls:quoted}.",
    "review.more_is_better": "{stage}: a higher value is taken to be better in {controls:quoted}.",
}
