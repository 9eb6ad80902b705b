"""What every other part needs: errors, files, progress, the translator and the storage schemas."""

from fairdesk.engine.base.errors import FairDeskError, naming, nearest
from fairdesk.engine.base.i18n import ENGLISH, ENGLISH_ON_SCREEN, Message, Translator, Value, say
from fairdesk.engine.base.progress import CORES, CancelledError, Check, Progress, Status

__all__ = [
    "CORES",
    "ENGLISH",
    "ENGLISH_ON_SCREEN",
    "CancelledError",
    "Check",
    "FairDeskError",
    "Message",
    "Progress",
    "Status",
    "Translator",
    "Value",
    "naming",
    "nearest",
    "say",
]
