"""What the application leaves out of its libraries."""

import re
from collections.abc import Collection

# PyInstaller follows every import, even one that FairDesk never reaches.
UNUSED_MODULES = [
    *("_distutils_hack", "curses", "distutils", "pip", "pkg_resources", "pydoc_data", "readline", "setuptools"),
    *("PIL", "sqlite3", "tkinter"),
    *("lxml.html", "lxml.isoschematron", "lxml.objectify"),
    *("pyarrow._azurefs", "pyarrow._gcsfs", "pyarrow._hdfs", "pyarrow._s3fs", "pyarrow._pyarrow_cpp_tests"),
    *("pyarrow._flight", "pyarrow.flight", "pyarrow._substrait", "pyarrow.substrait", "pyarrow._orc", "pyarrow.orc"),
    *("pyqtgraph.examples", "pyqtgraph.opengl"),
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtUiTools"),
    *("scipy.integrate", "scipy.interpolate", "scipy.io", "scipy.ndimage", "scipy.signal", "scipy.stats"),
]

# By their place in the application, on any of the three systems.
_UNUSED_FILES = re.compile(
    r"""
      ^pyarrow/(include|includes|src|tests)/
    | ^pyarrow/.*\.(pxd|pxi|pyx|pyi|h|lib)$
    | (^|/)(lib)?arrow_(azure|flight|gcs|s3|python_flight)\b
    | (^|/)libarrow_python(_parquet_encryption)?\.(so|so\.\d+\.\d+\.\d+)$
    | (^|/)(lib)?Qt6?(EglFS|EglFs|Network|Pdf|Qml|Quick|VirtualKeyboard)
    | ^docx/templates/default-docx-template/
    | ^pyqtgraph/icons/peegee/
    | \.dist-info/RECORD$
    | (^|/)opengl32sw\.dll$
    | /plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/
    | /plugins/imageformats/(?!(lib)?qsvg\.)
    | /plugins/platforms/(?!(lib)?q(cocoa|offscreen|wayland[\w-]*|windows|xcb)\.)
    | /plugins/.*(gtk3|virtualkeyboard)
    """,
    re.VERBOSE,
)
_BABEL_LOCALE = re.compile(r"^babel/locale-data/([a-z]+)\w*\.dat$")
_QT_TRANSLATION = re.compile(r"/translations/(\w+)\.qm$")


def is_used(place: str, languages: Collection[str]) -> bool:
    place = place.replace("\\", "/")
    if locale := _BABEL_LOCALE.search(place):
        return locale[1] in {"root", *languages}
    if translation := _QT_TRANSLATION.search(place):
        return translation[1] in {f"qtbase_{language}" for language in languages}
    return not _UNUSED_FILES.search(place)
