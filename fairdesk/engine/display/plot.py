"""An analysis's plot, as plain data in the reader's language. `fairdesk.plots.analysis` draws each kind."""

from dataclasses import dataclass

from fairdesk.engine.measure.findings import Finding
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
class RatePlot:
    """Each group's rate, with its interval, against x. `diagonal` labels y = x, where x is a rate too."""

    title: str
    x_label: str
    y_label: str
    curves: dict[str, list[tuple[float, Estimate]]]
    diagonal: str | None
    remark: str


@dataclass(frozen=True)
class ForestPlot:
    """For each of `rows`, up to four measures of one gap. The `main` one of `series` stands out."""

    title: str
    x_label: str
    rows: list[str]
    series: dict[str, list[Estimate]]
    main: int = 1


@dataclass(frozen=True)
class WaterfallPlot:
    """Each bar has a name, a size and its figure in words. The last is a total, and the others steps.

    A plot `from_a_total` begins with one too.
    """

    title: str
    x_label: str
    bars: list[tuple[str, float, str]]
    group: str
    remark: str
    from_a_total: bool = True


@dataclass(frozen=True)
class GridCell:
    row: int
    column: int
    figure: str
    finding: Finding | None


@dataclass(frozen=True)
class GridPlot:
    title: str
    rows: list[str]
    columns: list[str]
    cells: list[GridCell]
    remark: str


@dataclass(frozen=True)
class FunnelPlot:
    """Each column's units as (size, gap). `limits` are distances from the `centre`, by size.

    The `outliers` are a name, a size and a gap, and the first `labelled` of them show their name.
    """

    title: str
    x_label: str
    y_label: str
    dots: dict[str, list[tuple[float, float]]]
    outliers: list[tuple[str, float, float]]
    labelled: int
    centre: float
    limits: dict[str, list[tuple[float, float]]]


Plot = DotPlot | RatePlot | ForestPlot | WaterfallPlot | GridPlot | FunnelPlot
