"""What an analysis shows of one selection: its plot, table and sentences, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairdesk.engine.base import Message
from fairdesk.engine.exhibits.phrases import Headline
from fairdesk.engine.exhibits.view import View
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.judgements import Judgement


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
    """A plot of rates.

    Each group's rate, with its interval, against x. `diagonal` labels y = x, where x is a rate too. With `labels`
    for its xs, it is x that is the rate, and y a figure.
    """

    title: str
    x_label: str
    y_label: str
    curves: dict[str, list[tuple[float, Estimate]]]
    diagonal: str | None
    remark: str
    labels: dict[float, str] | None = None


@dataclass(frozen=True)
class ForestPlot:
    """A forest plot. For each of `rows`, up to four measures of one gap. The `main` one of `series` stands out."""

    title: str
    x_label: str
    rows: list[str]
    series: dict[str, list[Estimate]]
    main: int = 1


@dataclass(frozen=True)
class WaterfallPlot:
    """A waterfall. Each bar has a name, a size and its figure in words. The last is a total, and the others steps.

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
    finding: Judgement | None
    gap: Estimate


@dataclass(frozen=True)
class GridPlot:
    """Shaded cells or, `as_bars`, a panel of bars for each column."""

    title: str
    rows: list[str]
    columns: list[str]
    cells: list[GridCell]
    remark: str
    as_bars: bool


@dataclass(frozen=True)
class FunnelPlot:
    """A funnel plot. Each column's units as (size, gap). `limits` are distances from the `centre`, by size.

    The `outliers` are a name, a size and a gap, and the first `labelled` of them show their name. `keys` name
    the outliers and the centre, if they are not gaps.
    """

    title: str
    x_label: str
    y_label: str
    dots: dict[str, list[tuple[float, float]]]
    outliers: list[tuple[str, float, float]]
    labelled: int
    centre: float
    limits: dict[str, list[tuple[float, float]]]
    keys: tuple[str, str] | None = None


@dataclass(frozen=True)
class Tract:
    """A tract, with the lender's `own` applications, its `peers`' and the whole `market`'s. Its `shape` is WKT."""

    code: str
    in_area: bool
    minority: float | None
    own: int
    peers: int
    market: int
    shape: str


@dataclass(frozen=True)
class MapPlot:
    """A map of tracts, by minority population or `by_share` of the market. `shares` are the peers' and the lender's."""

    title: str
    tracts: Sequence[Tract]
    shares: tuple[float | None, ...]
    by_share: bool


BANDS = (0, 20, 50, 80, 100)
Plot = DotPlot | RatePlot | ForestPlot | WaterfallPlot | GridPlot | FunnelPlot | MapPlot


@dataclass(frozen=True)
class Focus:
    """The selection that a page, plot or sentence is about."""

    policy: str
    attribute: str
    segment: str | None = None
    group: str | None = None
    metric: str | None = None
    method: str | None = None
    analysis: str = ""
    zoomed: bool = True
    beaten: bool = False
    hidden_methods: frozenset[str] = frozenset()
    both_models: bool = False
    stage: str | None = None
    limit: float | None = None
    brief: bool = False
    """A plot then has a plain title, and keeps to its few largest parts."""


@dataclass(frozen=True)
class Printed:
    """An exhibit as the report prints it: its `plot`, then its table or another `view`, then a `note`.

    With `first_lines`, a long table is cut. It has so many `lines` in all, if the view holds fewer. The `method` comes
    before the note, unless the section has already given it.
    """

    caption: Message | None = None
    view: View | None = None
    note: Message | None = None
    plot: bool = True
    sentences: bool = True
    first_lines: bool = False
    lines: int = 0
    method: Message | None = None


@dataclass(frozen=True)
class Exhibit:
    """A table, a plot and some sentences. With no sentence, the window says what is `otherwise` to be said.

    `remark` goes under the table. `groups` are those that the window offers, if it shows one `group` at a time. The
    `introduction` and the headings in `terms` open its section of the report, which has only its sentences unless it is
    `printed`.
    """

    view: View
    sentences: Sequence[Headline] = ()
    otherwise: Message | None = None
    plot: Plot | None = None
    remark: Message | None = None
    stage: str | None = None
    groups: Sequence[str] = ()
    group: str | None = None
    introduction: Message | None = None
    terms: Sequence[str] = ()
    printed: Printed | None = Printed()
