"""Small projects to report on."""

from functools import cache

from fairdesk.engine.exhibits.document import NewPage, ReportTable, Text
from fairdesk.engine.project.project import Project
from tests.engine.lender import REPAIR, loans, results_for, results_of, study_of

HOSTILE = (
    "-5 to 0",
    "=1+1",
    "<b>bold</b>",
    "<r><t>rich</t></r>",
    "../x",
    "bell\x07ring",
    "{page} &amp; 100%",
    "long" * 150,
)
COMMENT = "<i>Agreed</i> & =SUM(A1)\r\nSecond line\x00 of -1.5"


def project_of(results, **changes):
    return Project(results.study, results, **changes)


@cache
def audit():
    return project_of(results_of("audit"))


@cache
def repair():
    methods = {"methods": ["cutoff", "flip", "blind_search"]}
    results = results_for(study_of("trained", repair=REPAIR | methods), loans(2000))
    return project_of(results, chosen="flip-0.03", comments={"decision": "We accept the cost.\nReview in March."})


@cache
def hostile():
    """Five attributes, with awkward names and an own decision that is hard on some of their groups."""
    frame = loans(1500)
    frame["=cmd|<u>"] = [HOSTILE[row % len(HOSTILE)] for row in range(len(frame))]
    frame["region"] = [f"region {row % 11}" for row in range(len(frame))]
    frame.loc[frame["region"].isin(["region 1", "region 2"]) & (frame["noise"] > -0.5), "granted"] = "no"
    names = ("sex", "home", "region", "=cmd|<u>")
    attributes = [{"column": name} for name in names] + [{"column": "age", "groups": {"<35": "<35", "35+": "*"}}]
    study = study_of("audit", title="<h1>Q3</h1> {0} " + "title " * 80, attribute=attributes)
    return project_of(results_for(study, frame), comments={"decision": COMMENT})


def first_page(document):
    return document.blocks[: document.blocks.index(NewPage())]


def brief_of(document):
    return document.blocks[: [at for at, block in enumerate(document.blocks) if block == NewPage()][1]]


def words(blocks):
    texts = []
    for block in blocks:
        if isinstance(block, ReportTable):
            texts += [" | ".join(cell.text for cell in line) for line in (block.headings, *block.lines)]
        elif isinstance(block, Text):
            texts.append(block.text)
    return "\n".join(texts)


def sections(document):
    return [block.text for block in document.blocks if isinstance(block, Text) and block.style == "section"]
