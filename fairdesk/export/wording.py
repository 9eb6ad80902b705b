"""The English wording of the messages of `export`, by key."""

WORDING = {
    "task.drawing": "Drawing the plots",
    "task.exporting": "Writing the results",
    "deploy.head": "{policy}, from the study of {file}. Written by FairDesk {version}.",
    "deploy.done": "Wrote {files:listed} in {folder}.",
    "deploy.stale": "The {file} in that folder is from an earlier policy. This one is no scorecard, and has none.",
    "deploy.numbers": "Numbers must be stored plainly, in the study's units, with no thousands separator, "
    "currency or percent sign.",
    "deploy.formatted": "The study's file did not write {columns:quoted} so: unconverted, such text counts as blank.",
    "deploy.id": 'The SQL reads a table named applicants, and copies its column "{column}".',
    "deploy.no_id": "The study names no id, so the SQL's results have none, and a database need not keep its rows in "
    "order. Name the id in the study, run it, and deploy again.",
    "deploy.dialect": "Written for {databases}.",
    "deploy.floor_reasons": "An applicant whom the floor refuses has no reason in these files, since it is a "
    "tree model.",
    "deploy.renamed": 'An input is named "{name}", so outside the SQL the result of that name is "{other}".',
    "deploy.scope": "The study kept only some rows, by {columns:quoted}. These files decide every row that they "
    "are given.",
    "deploy.unguarded": "This policy was saved without the guards against blanks, which may then favour an "
    "applicant. Run the study and save it again.",
    "deploy.formulas": "Some names or categories start like a spreadsheet's formula. In {file}, such a name or "
    "reason has an apostrophe before it, and such a category has no case.",
    "deploy.workbook": 'Type or paste applicants in the sheet "applicants", and fill its formulas down. They read the '
    'points, the edges and the cut-off from "scorecard", and each category\'s bin from "spellings".',
    "period.no_limit": "{file} has no repair, so there is no gap to hold to a limit. Leave the limit out.",
    "folder.other_study": "{folder} holds the results of another study, whose tables, policies and figures would be "
    "lost. Choose another folder, or add --replace.",
    "folder.left": "Left from an earlier export, and perhaps out of date: {names:quoted}.",
    "folder.unfinished": "FairDesk was stopped while it wrote this folder, so some files may be from an earlier "
    "export. Export again.",
    "output.unwritable": "The output cannot be printed ({cause}). Any files were written all the same. "
    "Send the output elsewhere, or make room for it.",
    "window.libraries": "This system lacks libraries that FairDesk needs. On Debian or Ubuntu, install them with "
    "this command, or elsewhere their equivalents: sudo apt-get install {packages}",
    "at_setting": '{problem} The setting is "{key}", in {file}.',
    "file.holds_work": "{file} holds a choice, comments, a review or later periods, which a new run would replace. "
    "Move it, or choose another folder.",
    "export.own_figures": "This is your own model at its cut-off. Its figures are those of your recorded decisions, "
    "with any overrides.",
}
