"""Messages are a key plus values; a Translator words them in a language."""

from fairdesk.engine.i18n.message import Message, Value, say
from fairdesk.engine.i18n.translator import ENGLISH, Translator

__all__ = ["ENGLISH", "Message", "Translator", "Value", "say"]
