"""Wording about writing files without losing work."""

WORDING: dict[str, str] = {
    "file.in_input": "{file} is in a Parquet folder that is being read, and would be taken for a part of it. "
    "Choose another folder.",
    "file.locked": "{file} is being written by another FairDesk. Try again when that has finished.",
    "file.changed": "{file} has been changed by someone else since it was opened, and the two versions cannot be "
    "merged. Save yours under another name.",
    "folder.other_study": "{folder} holds the results of another study, whose tables, policies and figures would be "
    "lost. Choose another folder, or add --replace.",
    "folder.edited": "{folder} holds files that were changed after FairDesk wrote them, or that it did not write: "
    "{names:quoted}. They would be lost. Move them, choose another folder, or add --replace.",
    "folder.left": "Left from an earlier export, and perhaps out of date: {names:quoted}.",
    "folder.unfinished": "FairDesk was stopped while it wrote this folder, so some files may be from an earlier "
    "export. Export again.",
    "output.unwritable": "The output cannot be printed ({cause}). Any files were written all the same. "
    "Send the output elsewhere, or make room for it.",
    "window.libraries": "This system lacks libraries that FairDesk needs. On Debian or Ubuntu, install them with "
    "this command, or elsewhere their equivalents: sudo apt-get install {packages}",
}
