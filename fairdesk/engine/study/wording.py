"""The English wording of the messages of `study`, by key."""

WORDING = {
    "study.unknown_odds": '"unknown_odds" takes two numbers, the lower first, such as [0.6, 2].',
    "estimate.share_names": '"shares" go with an estimated race. Give each group once, "Black" among them, as one of '
    "{known:quoted}.",
    "estimate.shares_over_one": "These shares add up to {total:percent}. Each applicant counts once, and Hispanic "
    "applicants under no other race.",
    "study.test_name": 'The name "{name}" is empty, or is that of another test or of a gap that FairDesk measures '
    "itself. Give the test another.",
    "study.test_cutoff": 'The test "{name}" is among those on one side of the cut-off, so it needs your score and its '
    "cut-off.",
    "study.difference": '"{column}" is a difference, so it takes two columns: the second is taken from the first.',
    "estimate.both": 'An attribute with "probabilities" takes no "{key}". Keep one of the two.',
    "estimate.needs_surname": "To estimate race, say which column holds the surname or the full name.",
    "estimate.needs_first_name": "To estimate sex, say which column holds the first name or the full name.",
    "estimate.probability_groups": "Give the probabilities of at least two groups, each under a name of its own. "
    'What they leave of 1 is "unknown".',
    "estimate.groups_need_column": '"groups" and "unknown" sort the values of a declared column. Name that column, '
    "or leave them out.",
    "estimate.private_column": 'The column "{column}" serves to estimate a group, so its values must stay out of the '
    "results. Use another column here, such as the state or the branch.",
    "estimate.unlawful": 'Race is not estimated under the profile "{profile}". An estimate of racial or ethnic '
    "origin is a special category of personal data (GDPR, Article 9), and the Census tables are of the United States.",
    "existing.which_others": 'The decision column "{column}" has several values ({found:listed}), and {given:quoted} '
    'means approved. Say which of the others mean "refused"; the rest will be left out, and counted.',
    "read.not_text": "this is not text in UTF-8, UTF-16 or Windows-1252. Choose a TOML file, or save it as UTF-8.",
    "study.denial_threshold": 'The threshold of "{metric}" is a ratio of at most 10, such as 1.5.',
    "study.bands_order": 'The bands of "{column}" must rise. Give each cut-off once, the lowest first.',
    "study.bands_on_text": 'Only numbers can be cut into bands, and "{column}" is given another type. Remove its '
    "bands or its type.",
    "study.syntax": "this is not a valid study file ({cause}). Correct that line; text goes in double quotes.",
    "study.too_deep": "its lists or sections are nested more than {most} deep, which no setting is. "
    "Remove the extra brackets or dots.",
    "study.newer": "this study has format {format}, from a newer FairDesk. Update FairDesk to open it.",
    "study.unknown_key": '"{key}" is not a setting. Did you mean "{nearest}"?',
    "study.not_a_day": '"{key}" cannot be "{value}". Write a date as year, month and day, such as 2026-12-31.',
    "study.missing_key": '"{key}" is required. Add it.',
    "study.invalid": '"{key}" cannot be {value}. It takes {expected}.',
    "study.unknown_choice": '"{key}" cannot be "{value}". Did you mean "{nearest}"? The choices are {known:quoted}.',
    "study.rule": '"{rule}" is not a rule. Write a band such as <35, 35-65 or >=25 <40, or * for the rest. '
    'To mean the cell value itself, write it as a list: ["{rule}"].',
    "study.empty_rule": 'No number fits the rule "{rule}". Put its lower end first.',
    "study.bands_overlap": 'The groups "{first}" and "{second}" overlap. Change one so that no value is in both.',
    "study.nothing_to_audit": "There is nothing to audit yet. Give the outcome column, or your own decision or score.",
    "study.no_attribute": "No protected attribute is chosen. Add one, such as age or sex.",
    "study.attribute_source": 'An attribute takes either a "column", or a "cross" of two or more other attributes.',
    "study.cross_groups": 'An intersection takes its groups from its attributes. Remove "groups" and "unknown".',
    "study.attribute_twice": 'Two attributes are named "{name}". Give one another name.',
    "study.unknown_attribute": 'No attribute is named "{name}". The attributes are {known:quoted}.',
    "study.value_twice": '"{value}" is listed as both "{first}" and "{second}". Keep it in one.',
    "study.existing_empty": 'Your own policy needs a "decision" column, a "score" column or a "price" column.',
    "study.needs": '"{key}" needs "{needed}" as well. Add it.',
    "study.one_split": "The rows can be split in one way only, and {ways:quoted} are given. Keep one.",
    "study.shares": "The split takes three shares above 0 that add up to 1: fit, tune and test.",
    "study.needs_outcome": "Training a model or repairing a policy needs to know who repaid. Give the outcome column.",
    "study.nothing_decides": "No model is trained and you gave no decision or score of your own, so nothing decides. "
    "Train a model, or give your decision.",
    "study.base_untrained": 'The repair starts from the "{base}" model, which is not trained. Turn training on.',
    "study.base_absent": "The repair starts from your own policy, but no decision or score is given. Add one.",
    "study.repair_groups": "A repair compares at least two groups. Choose two or more.",
    "study.ratio_threshold": 'The threshold of "{metric}" is a ratio above 0, such as 0.8.',
    "study.rate_threshold": 'The threshold of "{metric}" is a fraction: write 0.05 for 5 points.',
    "expect.number": "a number, with no quotes",
    "expect.whole": "a whole number",
    "expect.text": "text in double quotes",
    "expect.flag": "true or false",
    "expect.list": "a list in square brackets",
    "expect.section": "a section of settings",
    "expect.something": "at least one value",
    "expect.above": "a number above {bound}",
    "expect.at_least": "a number of {bound} or more",
    "expect.below": "a number below {bound}",
    "expect.at_most": "a number of {bound} or less",
    "expect.other": "another kind of value",
    "profile.unknown": 'There is no profile "{name}". Choose among {known:quoted}, or give the path of your own copy.',
    "sample.unknown": 'There is no sample "{name}". Choose among {known:quoted}.',
}
