"""A Message is a key and values; a Translator renders it in a language."""

from fairdesk.engine.i18n.message import Message, Value, say
from fairdesk.engine.i18n.translator import ENGLISH, ENGLISH_ON_SCREEN, Translator

__all__ = ["ENGLISH", "ENGLISH_ON_SCREEN", "Message", "Translator", "Value", "say"]
