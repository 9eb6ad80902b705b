"""An analysis's plot, as plain data in the reader's language. `fairdesk.plots.analysis` draws each kind."""

from dataclasses import dataclass

from fairdesk.engine.measure.intervals import Estimate


@dataclass(frozen=True)
class DotPlot:
    """A line for each of `rows`, with each group's (value, row) dots, and a dashed line at `reference`."""

    title: str
    x_label: str
    rows: list[str]
    dots: dict[str, list[tuple[float, int]]]
    reference: float
    x_range: tuple[float, float]


@dataclass(frozen=True)
class BarPlot:
    """Named bars. The first `coloured` take the colour of `group`, with `key` as their legend entry."""

    title: str
    x_label: str
    bars: list[tuple[str, float]]
    coloured: int
    group: str
    key: str
    remarks: list[str]


@dataclass(frozen=True)
class RatePlot:
    """Each group's rate, with its interval, against x. `diagonal` labels y = x, where x is a rate too."""

    title: str
    x_label: str
    y_label: str
    curves: dict[str, list[tuple[float, Estimate]]]
    diagonal: str | None
    remark: str


Plot = DotPlot | BarPlot | RatePlot
