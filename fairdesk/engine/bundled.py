"""Paths of the bundled resources and sample studies."""

from importlib.resources import files
from pathlib import Path

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say

RESOURCES = Path(str(files("fairdesk.resources")))
SAMPLES = ("credit-cards", "adult", "mortgages")


def sample_study(name: str) -> Path:
    if name not in SAMPLES:
        raise FairDeskError(say("sample.unknown", name=name, known=SAMPLES))
    return RESOURCES / "samples" / f"{name}.toml"
