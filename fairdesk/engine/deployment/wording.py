"""The English wording of the messages of `deployment`, by key."""

WORDING = {
    "explain.unknown": '{file} has no "{id}" in the column "{column}".',
    "explain.no_ids": '{file} has no column of ids, and "{id}" is not the number of a row, from 1 to {rows:count}.',
    "explain.repeated": 'The id "{id}" is on {rows:row|rows}. Say which is meant with --which, from 1 to {rows:count}.',
    "explain.one_of": "The id is on {rows:row|rows}, of which this is number {place}.",
    "explain.approved": "Application {id}: approved",
    "explain.refused": "Application {id}: refused",
    "explain.approved_overridden": "Application {id}: passes your cut-off, but was not approved",
    "explain.refused_overridden": "Application {id}: fails your cut-off, but was approved",
    "explain.under": "Policy: {policy}. File: {file}.",
    "explain.score": "The score is {score:exact}.",
    "explain.was_refused": "The file shows that this application was not approved at the time.",
    "explain.was_approved": "The file shows that this application was approved at the time.",
    "explain.reasons": "Principal reasons",
    "explain.unworded": "Some reasons are still the names of columns. Word them before a letter is sent.",
    "explain.change": "The least change for an approval",
    "explain.no_change": "No change was found that gives an approval",
    "explain.instead": "{column}: {new} instead of {old}",
    "explain.verified": "Decided again with this change, it is approved. No protected attribute is changed.",
    "explain.searched": "Up to four inputs were tried at their usual values, and no protected attribute.",
    "explain.private": "This page holds an applicant's personal data.",
    "explain.no_letter": "No letter is drafted: that takes a refusal whose reasons the score gives.",
    "letter.title": "Our decision on your application",
    "letter.draft": "Draft: fill in the brackets, and have it reviewed before it is sent.",
    "letter.addresses": "[Lender's name and address]\n\n[Applicant's name and address]\n\n[Date]",
    "letter.opening": "Application {id}\n\nDear applicant,\n\nWe have considered your application for credit, and "
    "regret that we cannot approve it. The principal reasons are:",
    "letter.unworded": "[Replace each name of a column above with the specific reason, in plain words.]",
    "letter.us": "\nThis statement of reasons is given under Regulation B, 12 CFR 1002.9. [If a consumer report or a "
    "credit score was used, add the disclosures of the Fair Credit Reporting Act.]\n\nNotice: The Federal Equal Credit "
    "Opportunity Act prohibits creditors from discriminating against credit applicants on the basis of race, color, "
    "religion, national origin, sex, marital status, age (provided the applicant has the capacity to enter into a "
    "binding contract); because all or part of the applicant's income derives from any public assistance program; or "
    "because the applicant has in good faith exercised any right under the Consumer Credit Protection Act. The Federal "
    "agency that administers compliance with this law concerning this creditor is [name and address, from appendix A "
    "to Regulation B].",
    "letter.eu": "\nThis decision rests on automated processing of your personal data. You may have access to that "
    "data and, if the decision was solely automated, to meaningful information about the logic involved and its "
    "consequences for you (article 15 of the General Data Protection Regulation, (EU) 2016/679). In that case you may "
    "also have a person review the decision, give your point of view and contest it (article 22).\n\nWhere article 86 "
    "of the AI Act, Regulation (EU) 2024/1689, applies, you may obtain clear and meaningful explanations of the AI "
    "system's role in the decision, and of the decision's main elements.\n\nTo use these rights, write to [contact]. "
    "You may also complain to [data protection authority].\n\n[Add the notices of your consumer credit law. If a "
    "credit database was consulted, name it and give the result.]",
    "letter.other": "\n[Add the notices that your law requires.]",
    "letter.closing": "\nSincerely,\n\n\n[Name and position]",
    "deploy.refused": 'The policy "{policy}" cannot be written as SQL or PMML. {reason} It can still decide a '
    'file, with "fairdesk apply" or from the window.',
    "deploy.own_column": 'It is only a cut-off on your own score "{column}", which your loan system has already. '
    "{rule}",
    "deploy.hmda": "It reads an HMDA file's codes as FairDesk decodes them. Run the study on your loan system's "
    "own columns.",
    "deploy.difference": 'It reads "{column}", which the study works out from two columns. Add that column to the '
    "file, and run the study again.",
    "deploy.age": 'It works out "{column}" from the date "{born}". Put the age in a column of the file, and run '
    "the study again.",
    "deploy.corrected": 'The column "{column}" counts at its own value, and the points are added to it. An applicant '
    "who has no score there is refused.",
    "deploy.no_workbook": "There is no workbook, because the floor on today's score needs your tree model.",
    "deploy.no_dialect": 'There is no dialect "{name}". There are {known:quoted}.',
    "spec.title": "Specification of a credit policy",
    "spec.inputs": "Inputs",
    "spec.heading.input": "Input",
    "spec.heading.type": "Type",
    "spec.heading.values": "Values and units",
    "spec.heading.blank": "If it is blank",
    "spec.heading.takes": "Value",
    "spec.heading.points": "Points",
    "spec.heading.reason": "Reason",
    "spec.number": "Number",
    "spec.text": "Category",
    "spec.flag": "Yes or no",
    "spec.listed": "{parts:listed}",
    "spec.usual": "usually from {low} to {high}",
    "spec.codes": "sometimes {values:quoted}",
    "spec.such_as": "usually {values:quoted}",
    "spec.recoded": '"{old}" is read as "{new}"',
    "spec.markers": "a blank may be written {values:quoted}",
    "spec.blank_bin": "It gets the points for a blank.",
    "spec.blank_fails": "There is no score, and no approval.",
    "spec.blank_trees": "Each tree has a branch for it.",
    "spec.blank_filled": 'It is scored as "{value}".',
    "spec.reviewed": "{blank} Mark it for review.",
    "spec.reading": "Give each number in the units of its usual values, and unrounded. A word in place of a number is "
    "a blank. Compare categories without regard to capitals or extra spaces; 1, 1.00 and 01 are one code.",
    "spec.score": "The score",
    "spec.condition": "Further condition {number:count}",
    "spec.passes": "{how} The rule: {rule}.",
    "spec.by_points": "Start from {base:exact}, add each input's points, and round to {decimals:count} decimals. A "
    "listed value comes before a range.",
    "spec.by_column": 'Take the column "{column}" as it is.',
    "spec.by_correction": 'Take the column "{column}", add these points, and round to six decimals.',
    "spec.by_trees": "Add the leaves of {trees:tree|trees}, and take 1 / (1 + exp(−sum)). They are too many to print: "
    "take them from policy.sql or policy.pmml.",
    "spec.one_of": "{values:quoted}",
    "spec.missing": "blank",
    "spec.other": "any other value",
    "spec.decision": "The decision",
    "spec.approve": "Approve an applicant whose score passes its rule.",
    "spec.approve_all": "Approve an applicant who passes the score's rule and every further condition.",
    "spec.incomplete": "An applicant who is blank in all of {columns:quoted} has no score, and is refused as "
    '"{reason}".',
    "spec.reasons": "A refusal has up to four reasons, from the first rule that fails: the inputs that lose the most "
    "points against their own best. Of equals, the earlier comes first, and an input that loses none is no reason. If "
    'none loses any, say "{otherwise}". A column of scores is its own reason.',
    "spec.no_reasons": 'The reasons of a tree model come only from "fairdesk apply".',
    "spec.review": "Mark for review an application with no data, a blank that is so marked above, a category that the "
    "study did not know, and an unusual word in place of a number. The decision stands meanwhile.",
    "spec.checks": "Checks to run",
    "spec.check_cases": "Decide the {cases:case|cases} of test_cases.csv in your own system. Every result must "
    "be the same.",
    "spec.check_types": "Load them in columns of your real types. Where those hold only numbers, leave out the cases "
    "whose needs_text is 1.",
    "spec.check_book": 'Decide a month of real applicants both in your system and with "fairdesk apply", and compare.',
    "estimate.done": "{known:count} of the {rows:row|rows} of {file} {known::is|are} estimated: {shares:listed}.",
    "estimate.caution": "These are estimates from US Census tables. They serve to measure gaps between groups, and "
    "must not be used to decide on an applicant.",
    "estimate.no_attribute": "No attribute is estimated from names. Add one under Protected attributes.",
    "saved.estimated": 'Its gap by "{attribute}" was measured between estimated groups. It needs no name, address or '
    "probability to decide.",
    "saved.recorded": "This is a decision recorded in your file, not a rule, so it cannot decide new applicants.",
    "saved.no_such_policy": 'The results have no policy "{policy}". Choose one from the table of candidates.',
    "saved.draws_lots": "It draws lots, so two applicants who are alike may get different decisions.",
    "apply.done": "{policy} approves {approved:count} of the {rows:row|rows} in {file} ({share:percent}).",
    "apply.passed_over": "No decision is given for {rows:row|rows} ({step}).",
    "apply.out_of_line": "With no id, and with rows that have no decision, the lines of the decisions may not match "
    "those of the file. Add an id column before you set them side by side.",
    "apply.in_study": "In the study: {note}",
}
