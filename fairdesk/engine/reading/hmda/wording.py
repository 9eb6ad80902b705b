"""The English wording of the messages of `hmda`, by key."""

WORDING = {
    "hmda.not_hmda": "This is not an HMDA file of 2018 or later: a lender's own register, a modified register, or an "
    "export of the Data Browser or the snapshot.",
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
    "hmda.no_such_lender": 'No row is of the lender "{lender}". The file holds {found:listed}.',
    "hmda.lenders_together": "The file holds {count:lender|lenders}, whose applications are read together. "
    "A gap may then come from who applies to which lender.",
    "hmda.step.transmittals": "left out: further transmittal sheets",
    "hmda.step.cut_line": "left out: a last line that is cut short",
    "hmda.step.other_lenders": "left out: rows of other lenders",
    "values.one": "{value}: {rows:row|rows}",
    "values.more": "{count:other value|other values}",
}
