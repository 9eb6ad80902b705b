"""Paths of the bundled resources and sample studies."""

from pathlib import Path

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say
from fairdesk.engine.resource_folder import RESOURCES

SAMPLES = ("credit-cards", "adult", "mortgages")


def sample_study(name: str) -> Path:
    if name not in SAMPLES:
        raise FairDeskError(say("sample.unknown", name=name, known=SAMPLES))
    return RESOURCES / "samples" / f"{name}.toml"
