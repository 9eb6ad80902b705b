import json
import math
import random
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.policies.file import load_policy, policy_bytes
from fairdesk.engine.policies.group_rules import CutoffShare
from fairdesk.engine.project.file import load_project
from tests.engine.lender import results_of

KEPT = Path(__file__).parents[1] / "files"
TILT = KEPT / "blind_tilt.fairpolicy"


def edited(tmp_path, start, change):
    with ZipFile(TILT) as old, ZipFile(tmp_path / "edited.fairpolicy", "w") as new:
        for name in old.namelist():
            part = change(old.read(name)) if name.startswith(start) else old.read(name)
            if part is not None:
                new.writestr(name, part)
    return tmp_path / "edited.fairpolicy"


def test_the_same_policy_gives_the_same_bytes_and_holds_no_applicant(tmp_path):
    saved = saved_policy(results_of("scored"), "blind_tilt-0.03")
    (tmp_path / "p").write_bytes(policy_bytes(saved))
    assert load_policy(tmp_path / "p") == saved
    assert policy_bytes(load_policy(tmp_path / "p")) == policy_bytes(saved)
    with ZipFile(tmp_path / "p") as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        assert b'"002999"' not in b"".join(map(archive.read, archive.namelist()))


def test_infinite_cutoffs_survive(tmp_path):
    saved = saved_policy(results_of("scored"), "group_cutoffs-0.03")
    rule = replace(
        saved.policy.rule, groups={"young": (CutoffShare(-math.inf, 1.0),), "old": (CutoffShare(math.inf, 1.0),)}
    )
    (tmp_path / "p").write_bytes(policy_bytes(replace(saved, policy=replace(saved.policy, rule=rule))))
    rows = pd.DataFrame({"age": [20, 70], "bureau": [100, 900]})
    assert load_policy(tmp_path / "p").decide(rows).approved.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("part", "change", "words"),
    [
        ("models/", lambda text: text[: len(text) // 2], "edited or damaged"),
        ("models/", lambda text: text.replace(b"\n", b"\r\n"), "edited or damaged"),
        ("models/", lambda text: None, "is damaged"),
        ("policy.json", lambda text: text.replace(b'"training"', b'"none"'), "edited or damaged"),
        ("manifest", lambda text: None, "is damaged"),
        ("manifest", lambda text: b"[]", "is damaged"),
        ("manifest", lambda text: json.dumps(json.loads(text) | {"sha256": {}}).encode(), "is damaged"),
        ("manifest", lambda text: b'{"kind": "policy", "format": 99, "fairdesk": "9.0"}', r"newer FairDesk \(9.0\)"),
    ],
)
def test_an_edited_or_newer_file_is_refused(part, change, words, tmp_path):
    with pytest.raises(FairDeskError, match=f"edited.fairpolicy .*{words}"):
        load_policy(edited(tmp_path, part, change))


def test_any_damage_is_refused_or_changes_nothing(tmp_path):
    whole, original, draw, refusals = TILT.read_bytes(), load_policy(TILT), random.Random(0), 0
    # The zip's own directory is at its end.
    places = [*draw.sample(range(len(whole)), 40), *range(len(whole) - 200, len(whole))]
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << draw.randrange(8)]) + whole[at + 1 :] for at in places]
    for content in [b"", b"id,age\n", whole[:-1], whole[: len(whole) // 2], *flipped]:
        (tmp_path / "p").write_bytes(content)
        try:
            assert load_policy(tmp_path / "p") == original
        except FairDeskError:
            refusals += 1
    assert refusals > 44


def test_the_wrong_kind_of_file_or_none(tmp_path):
    with pytest.raises(FairDeskError, match="not a saved policy"):
        load_policy(KEPT / "loans.fairdesk")
    with pytest.raises(FairDeskError, match="not a project"):
        load_project(TILT)
    with pytest.raises(FairDeskError, match="no such file"):
        load_policy(tmp_path / "absent.fairpolicy")
