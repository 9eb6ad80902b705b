"""Fills one page with what matters most."""

from collections.abc import Callable, Sequence

from fairdesk.engine.display.document import Block, Text
from fairdesk.engine.display.layout import estimated_height

SPARE = 6


class Part:
    """Some blocks of a page. It grows a step at a time, and the steps of the lowest rank are taken first."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.after: Callable[[int], Sequence[Block]] = lambda _: blocks
        self.ranks: list[int] = []

    @classmethod
    def growing(cls, after: Callable[[int], Sequence[Block]], steps: int, ranks: Sequence[int]) -> "Part":
        """`after` gives its blocks after so many steps. The last of `ranks` is that of any further step."""
        part = cls(())
        part.after, part.ranks = after, [ranks[min(step, len(ranks) - 1)] for step in range(steps)]
        return part

    @classmethod
    def optional(cls, blocks: Sequence[Block], rank: int) -> "Part":
        return cls.growing(lambda steps: blocks if steps else (), 1, (rank,))


def fitted(parts: Sequence[Part], room: float, most_words: int | None = None) -> list[Block]:
    def page(steps: list[int]) -> list[Block]:
        return [block for part, own in zip(parts, steps, strict=True) for block in part.after(own)]

    taken = [0] * len(parts)
    for _, place, step in sorted((x, at, step) for at, part in enumerate(parts) for step, x in enumerate(part.ranks)):
        if taken[place] == step:
            blocks = page(more := [*taken[:place], step + 1, *taken[place + 1 :]])
            if estimated_height(blocks) <= room - SPARE and (most_words is None or prose_words(blocks) <= most_words):
                taken = more
    return page(taken)


def prose_words(blocks: Sequence[Block]) -> int:
    return sum(len(each.text.split(" ")) for each in blocks if isinstance(each, Text))


def shortened(text: str, most: int) -> str:
    """Cut between words, so that no figure loses its last digits."""
    if len(text) <= most:
        return text
    return f"{text[:most].rpartition(' ')[0].rstrip() or text[: most - 1]}…"
