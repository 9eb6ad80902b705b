"""A warning for garbled accents, which split a group in two: "féminin" and "fÃ©minin"."""

import re
from collections.abc import Iterable, Iterator

from fairdesk.engine.data.table import Column
from fairdesk.engine.i18n import Message, say

# How Windows-1252 shows the bytes of a letter in UTF-8, and of a euro sign in UTF-16.
_LATER_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(f"[ÂÃÄÅÐ]{_LATER_BYTE}|[à-ï](?![\xa0…’”»]){_LATER_BYTE}{{2}}|\\d *¬|¬ *\\d|ï»¿")
_MOST_VALUES = 2000


def garbled_notes(columns: Iterable[Column]) -> Iterator[Message]:
    for column in columns:
        values = [] if column.text is None else column.text.categories[:_MOST_VALUES].tolist()
        if example := next(filter(_GARBLED.search, [column.name, *values]), None):
            yield say("read.garbled", column=column.name, example=example)
