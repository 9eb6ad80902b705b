"""Messages are a key plus values; a Voice words them in a language."""

from fairdesk.engine.text.message import Message, Value, say
from fairdesk.engine.text.voice import ENGLISH, Voice

__all__ = ["ENGLISH", "Message", "Value", "Voice", "say"]
