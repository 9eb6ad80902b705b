"""The English wording of the messages of `base`, by key."""

WORDING = {
    "people.applicants": "applicants",
    "people.borrowers": "borrowers",
    "people.women": "women",
    "people.men": "men",
    "people.race": "{group} {noun}",
    "people.under": "applicants under {age}",
    "people.over": "applicants over {age}",
    "people.up_to": "applicants aged {age} or under",
    "people.from": "applicants aged {age} or over",
    "people.between": "applicants aged {age} to {last}",
    "people.named": '{noun} in "{group}"',
    "people.other": '{noun} whose {attribute} is "{group}"',
    "file.in_input": "{file} is in a Parquet folder that is being read, and would be taken for a part of it. "
    "Choose another folder.",
    "file.locked": "{file} is being written by another FairDesk. Try again when that has finished.",
    "file.missing": "{file}: there is no such file. Check its name and its folder.",
    "file.unreadable": "{file} cannot be opened ({cause}). Check that it is a file that you may read.",
    "file.unwritable": "{file} cannot be written ({cause}). Close it if it is open, or choose another folder.",
    "file.is_input": "{file} is one of the files being read, and would be lost. Choose another name or folder.",
    "folder.edited": "{folder} holds files that were changed after FairDesk wrote them, or that it did not write: "
    "{names:quoted}. They would be lost. Move them, choose another folder, or add --replace.",
    "in_file": "{file}: {problem}",
}
