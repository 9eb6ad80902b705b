"""Redlining in the window: the way from a market file to a brief, the map, dropped files and the settings."""

import numpy as np
import pytest
import shapely
from pypdf import PdfReader
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QListWidget, QMessageBox

from fairdesk.plots.tract_map import TractLayer, scattered
from tests.engine import markets as m
from tests.engine.analyses.test_redlining import own_register
from tests.gui.driver import LEFT


def layer_of(page):
    (layer,) = (
        each for each in page.plot_views[page.topic].chart.canvas.scene().items() if isinstance(each, TractLayer)
    )
    return layer


def test_the_dots_fall_within_their_tracts_and_none_is_lost():
    ring = shapely.Point(0, 0).buffer(1).difference(shapely.Point(0, 0).buffer(0.9))
    shapes = np.array([ring, shapely.box(5, 5, 6, 6), shapely.box(7, 7, 8, 8)])
    points = shapely.points(scattered(shapes, [41, 0, 19], 2))
    assert [int(shapely.contains(each, points).sum()) for each in shapes] == [20, 0, 10]


@pytest.mark.slow
def test_a_market_and_its_shapes_give_a_finding_a_map_and_a_brief_in_ten_clicks(user, tmp_path, shared):
    """Choosing a file or a name in a dialog counts as a click, and so does its button."""
    folder, clicks, offered = shared / "data" / "hmda", [], []

    def pick():
        if not (dialog := QApplication.activeModalWidget()):
            return
        timer.stop()
        QTimer.singleShot(5000, dialog, dialog.reject)
        user.process_events()
        offered.append(dialog.findChild(QListWidget).count())
        user.qtbot.keyClicks(dialog.focusWidget(), "e57odz")
        offered.append(dialog.findChild(QListWidget).count())
        clicks.append("OK")
        user.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    def choose(button, path):
        user.paths.append(path)
        user.click(button)
        clicks.extend([button, path])

    (timer := QTimer(interval=20, timeout=pick)).start()
    user.open(folder / "market_dc_2023.csv.gz")
    clicks += ["Open", "the file"]
    user.qtbot.waitUntil(lambda: bool(user.state.results and user.state.results.complete), timeout=60_000)
    user.wait()
    assert offered == [315, 1]
    assert "36.1% of its applications in majority-minority tracts, and its peers 63.4%" in user.visible_text()
    page = user.page("redlining")
    clicks.append("Redlining")
    assert "cb_2020_" in user.visible_text()
    choose("Add the tracts' shapes…", folder / "tract_shapes_dc_2020.zip")
    assert len(layer_of(page).dots) == 133
    user.page("findings")
    clicks.append("Verdict")
    choose("Save the brief…", tmp_path / "brief.pdf")
    assert len(clicks) <= 10
    pages = PdfReader(tmp_path / "brief.pdf").pages
    assert len(pages) == 2
    assert [each for page in pages for each in page.images if each.image.height > 800]


@pytest.mark.slow
def test_dropped_files_the_map_and_every_setting(user, tmp_path):
    m.market().to_csv(market := tmp_path / "market.csv.gz", index=False)
    user.window.open(market, own_register(tmp_path / "lar.txt"))
    user.qtbot.waitUntil(
        lambda: bool(user.state and user.state.results and user.state.results.complete), timeout=60_000
    )
    user.wait()
    assert user.state.results.analyses["redlining"].comparisons[0].own.whole == 50
    user.answer = QMessageBox.StandardButton.Yes
    user.open(m.shapes(tmp_path))
    page = user.page("redlining")
    assert not page.table.isVisible()
    canvas, layer = page.plot_views["map"].chart.canvas, layer_of(page)
    centre = shapely.centroid(layer.tree.geometries[2])
    user.qtbot.mouseMove(canvas.viewport(), canvas.mapFromScene(layer.mapToScene(QPointF(centre.x, centre.y))))
    user.qtbot.waitUntil(
        lambda: layer.toolTip() == "Tract 01001000300: 10 of 160 applications are yours\nMinority population: 90.0%"
    )
    view, at, none = canvas.getItem(0, 0), QPointF(canvas.rect().center()), Qt.KeyboardModifier.NoModifier
    width = view.viewRect().width()
    on_screen = canvas.viewport().mapToGlobal(at)
    turn = QWheelEvent(at, on_screen, QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, none, Qt.ScrollPhase(0), False)
    QApplication.sendEvent(canvas.viewport(), turn)
    assert view.viewRect().width() < width
    for place in range(6):
        user.qtbot.mouseClick(page.tabs, LEFT, pos=page.tabs.tabRect(place).center())
        user.process_events()
        if page.topic == "tracts":
            assert page.table.isVisible()
            assert user.copied(page.table)[1:] == [["01001000200", "60.0%", "0", "8"]]
        else:
            assert page.plot_views[page.topic].isVisible()
    grid = user.page("findings").grid
    assert sum(cell.isVisible() for (_, column), cell in grid.cells.items() if column == "redlining") == 1
    (tracts := tmp_path / "tracts.csv").write_text("census_tract,black_or_hispanic_percent\n01001000300,70\n")
    user.paths.append(tracts)
    user.pick("Black or Hispanic tracts", "Other file…")
    user.pick("Tracts' shapes", "(none)")
    for title, text in {"Area": "01001", "Peers' LEIs": "B; C; D", "Your LEI": "A"}.items():
        user.type(title, text)
    user.run()
    settings = {"market": market, "lender": "A", "area": ("01001",), "peers": ("B", "C", "D"), "tracts": tracts}
    assert dict(user.state.results.study.redlining) == settings | {"shapes": None}
    user.menu("save", tmp_path / "p.fairdesk")
    assert {market, tracts} <= set(user.state.inputs.paths)
