"""The English wording of the messages of `project`, by key."""

WORDING = {
    "project.earlier_advice": "An earlier release made these recommendations. It did not test them for harm, and it "
    "misjudged loans with no outcome. Run the study again before acting on them.",
    "controls.was_within_bands": "FairDesk 0.1 measured this gap within bands of the controls, as {value:number} "
    "({low:number} to {high:number}). That method could accuse an innocent lender: run the study again.",
    "file.changed": "{file} has been changed by someone else since it was opened, and the two versions cannot be "
    "merged. Save yours under another name.",
    # The periods of earlier releases store these, as the reasons for a breach.
    "headline.price": 'By {attribute}, the mean price for "{group}" minus that for "{reference}" is {value:number} '
    "({interval}).",
    "headline.controlled": 'Within bands of {controls:quoted}, "{group}" against "{reference}". {metric}: '
    "{value} ({interval}), where the raw figure is {raw}.",
    "headline.with_remark": "{sentence} {verdict}",
    "headline.also_explained": "By {attribute}, the controls explain all or most of other groups' gaps with "
    '"{reference}". {metric}: {groups:listed}. {verdict}',
    "headline.raw_then_adjusted": "That is raw: after controls, the gap is {figures:listed}.",
    "headline.against": '{value} against "{group}"',
    "headline.in_favour": '{value} in favour of "{group}"',
    "headline.which_is": "{figure}, which is {finding}",
    "headline.in_denials": "The same rates give {ratio}, which is {finding}.",
    "headline.impact_ratio_is": "The impact ratio is {value:ratio}.",
}
