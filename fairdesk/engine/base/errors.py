"""The errors that a user can cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fairdesk.engine.base.i18n import ENGLISH_ON_SCREEN, Message, say


class FairDeskError(Exception):
    """An error in the input, which a user can mend. `setting` is any study key to correct, as `attribute.0.groups`."""

    def __init__(self, message: Message, setting: str | None = None) -> None:
        super().__init__(message, setting)
        self.message = message
        self.setting = setting

    def __str__(self) -> str:
        return ENGLISH_ON_SCREEN.render(self.message)


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Prefix the file's name to any error that names no file."""
    try:
        yield
    except FairDeskError as error:
        if "file" in error.message.values:
            raise
        raise type(error)(say("in_file", file=file, problem=error.message), error.setting) from error


def nearest(name: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    """The closest known name, ignoring case."""
    from difflib import get_close_matches  # the window must not wait for it

    by_case = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), by_case, n=1, cutoff=cutoff)
    return by_case[matches[0]] if matches else None
