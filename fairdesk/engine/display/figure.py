"""A plot as a picture, for a report that is made without Qt."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """`width` and `height` are half the picture's pixels. `kind` and `subject` are those of `gallery.Export`."""

    kind: str
    subject: str
    title: str
    png: bytes
    width: int
    height: int
