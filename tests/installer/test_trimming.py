import ast
import struct

import pytest

import icu_data
from start import ROOT
from trimming import UNUSED_MODULES, is_used


@pytest.mark.parametrize(
    "place",
    [
        "babel/global.dat",
        "babel/locale-data/root.dat",
        "babel/locale-data/fr_CA.dat",
        "docx/templates/default.docx",
        "fairdesk/resources/samples/adult.csv.gz",
        "numpy-2.4.6.dist-info/METADATA",
        "pyarrow/libarrow_python.so.2700",
        "pyarrow/libarrow_python.2700.dylib",
        r"pyarrow\arrow_substrait.dll",
        "PySide6/Qt/plugins/platforms/libqcocoa.dylib",
        "PySide6/Qt/plugins/platforms/libqoffscreen.so",
        "PySide6/Qt/plugins/platforms/libqxcb.so",
        r"PySide6\plugins\platforms\qwindows.dll",
        r"PySide6\plugins\styles\qmodernwindowsstyle.dll",
        "PySide6/Qt/plugins/platforminputcontexts/libcomposeplatforminputcontextplugin.so",
        "PySide6/Qt/lib/QtDBus.framework/Versions/A/QtDBus",
        r"PySide6\translations\qtbase_fr.qm",
    ],
)
def test_what_each_system_needs_is_kept(place):
    assert is_used(place, {"en", "fr"})


@pytest.mark.parametrize(
    "place",
    [
        "babel/locale-data/frr.dat",
        r"babel\locale-data\de_CH.dat",
        "libarrow_flight.so.2700",
        "pyarrow/libarrow_python.so.2700.0.0",
        "pyarrow/libarrow_s3.2700.dylib",
        r"pyarrow\arrow_gcs.dll",
        "pyarrow/include/arrow/api.h",
        "PySide6/Qt/lib/QtNetwork.framework/Versions/A/QtNetwork",
        r"PySide6\Qt6Network.dll",
        "PySide6/Qt/plugins/platforms/libqvnc.so",
        "PySide6/Qt/translations/qtbase_de.qm",
        "PySide6/Qt/translations/qt_help_fr.qm",
    ],
)
def test_network_code_and_other_languages_are_left_out(place):
    assert not is_used(place, {"en", "fr"})


def test_an_icu_package_loses_an_item_and_keeps_the_rest_aligned():
    header = struct.pack("<H", 16).ljust(16, b"h")
    # The table takes 20 bytes and the names 9, so the data starts at 32.
    both = header + struct.pack("<5I", 2, 20, 32, 24, 64) + b"a/x\0b/yz\0\0\0\0" + b"1" * 32 + b"2" * 16
    second = header + struct.pack("<3I", 1, 12, 32) + b"b/yz".ljust(20, b"\0") + b"2" * 16
    assert icu_data.unpack(both) == (header, {b"a/x": b"1" * 32, b"b/yz": b"2" * 16})
    assert icu_data.pack(header, {b"b/yz": b"2" * 16}) == second


@pytest.mark.slow
def test_fairdesk_imports_nothing_that_is_left_out():
    imported = set()
    for path in (ROOT / "fairdesk").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {f"{package}{each.name}." for each in node.names}
    assert "scipy.optimize.linprog." in imported
    assert [name for name in imported for unused in UNUSED_MODULES if name.startswith(f"{unused}.")] == []
