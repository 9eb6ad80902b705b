"""Wording about HMDA files."""

WORDING: dict[str, str] = {
    "hmda.no_score": "The controls include no credit score, which could explain what remains of a gap. "
    "Public HMDA files never give one.",
    "hmda.not_hmda": "This is not an HMDA file of 2018 or later: a lender's own register, a modified register, or an "
    "export of the Data Browser or the snapshot.",
    "hmda.needs_study": "{file} is neither a study file nor an HMDA file of 2018 or later, so FairDesk cannot tell "
    "what its columns mean. Open it in the window to set up a study, or write a study file and run that.",
    "hmda.no_whole_line": "This HMDA register has its transmittal sheet, but no whole application of {fields} fields. "
    "It may have been cut short. Export it again.",
    "hmda.other_width": "The lines of this HMDA register have {found} fields, where the filing instructions have "
    "{fields}. Export it again, as it is filed.",
    "hmda.cut_line": "The last line is cut short, and was left out. The rest of the file may be missing, so the "
    "figures may not be those of all the applications. Export it again.",
    "hmda.fewer_lines": "The transmittal sheet states {stated:application|applications}, but the register holds only "
    "{rows:count}. It may have been cut short, and the figures are of those alone. Export it again.",
    "hmda.more_lines": "The transmittal sheet states {stated:application|applications}, but the register holds "
    "{rows:count}. All of them were read.",
    "hmda.unknown_codes": 'The column "{column}" has {rows:row|rows} with a code that HMDA does not list, such as '
    "{codes:quoted}. Such codes are shown as they stand.",
    "hmda.which_lender": "The file holds {count:lender|lenders}: {found:listed}. "
    'Give the LEI of one as "lender" under [data].',
    "hmda.choose_lender": "The file holds {count:lender|lenders}: {found:listed}. "
    "Say which to examine, with --lender and its LEI.",
    "hmda.no_such_lender": 'No row is of the lender "{lender}". The file holds {found:listed}.',
    "hmda.lenders_together": "The file holds {count:lender|lenders}, whose applications are read together. "
    "A gap may then come from who applies to which lender.",
    "hmda.lender_of_study": '--lender is for an HMDA file. In a study file, give the LEI as "lender" under [data].',
    "hmda.none_decided": "No application was approved or denied, so there is no decision or price to examine. "
    "The actions taken are {found:listed}.",
    "hmda.no_groups": "There is nobody to compare: among {rows:decided application|decided applications}, neither "
    "race, ethnicity, sex nor age has two known groups.",
    "hmda.one_group": 'The attribute "{attribute}" is not examined, since the decided applications have fewer than '
    "two known groups: {found:listed}.",
    "hmda.no_reference": 'No decided application is in the group "{reference}", so the reference of "{attribute}" is '
    "its largest group.",
    "hmda.no_price": "Prices are not examined, since no originated loan has a rate spread.",
    "hmda.layout": "HMDA layout: {layout}",
    "hmda.layout.register": "the lender's own register",
    "hmda.layout.modified": "the modified register",
    "hmda.layout.export": "an export of the Data Browser or the snapshot",
    "hmda.step.transmittals": "left out: further transmittal sheets",
    "hmda.step.cut_line": "left out: a last line that is cut short",
    "hmda.step.other_lenders": "left out: rows of other lenders",
}
