# PyInstaller's recipe for Linux, Windows and macOS. build.py runs it, among FairDesk's run-time libraries alone.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path[:0] = [str(HERE), str(ROOT)]

import linux_packages
import notices
import trimming

from fairdesk import __version__

ICON = str(ROOT / "resources" / "icon.png")
LANGUAGES = {"en", "fr"}
# The report names the version of each.
REPORTED = ("lightgbm", "numpy", "pandas", "pyarrow", "scipy", "shapely")

own_modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "fairdesk").rglob("*.py")
]
analysis = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "resources"), "fairdesk/resources"),
        *(files for library in REPORTED for files in copy_metadata(library)),
    ],
    # pyqtgraph imports these two by a name that it computes.
    hiddenimports=[*own_modules, "PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"],
    excludes=trimming.UNUSED_MODULES,
    # python-docx opens docx/parts/../templates, so docx/parts has to be a real folder.
    module_collection_mode={"docx.parts": "pyz+py"},
)
files = [
    (place, source, kind)
    for place, source, kind in analysis.binaries + analysis.datas
    if trimming.is_used(place, LANGUAGES) and "__pycache__" not in place
]
if sys.platform == "linux":
    files = [(place, source, kind) for place, source, kind in files if linux_packages.is_carried(source)]

notice = Path(workpath) / notices.NAME
sources = [source for _, source, _ in files + analysis.pure + analysis.scripts if source]
notice.write_text(notices.text(sources), "utf-8")
files.append((notices.NAME, str(notice), "DATA"))
archive = PYZ(analysis.pure)


def executable(name, **options):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


def windows_details(name):
    """What Explorer and the task bar say of an executable."""
    from PyInstaller.utils.win32 import versioninfo as info

    number = (*(int(part) for part in __version__.split(".")[:3]), 0)
    facts = {
        "FileDescription": "FairDesk",
        "ProductName": "FairDesk",
        "FileVersion": __version__,
        "ProductVersion": __version__,
        "OriginalFilename": f"{name}.exe",
    }
    # US English, in UTF-16.
    table = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    parts = [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])])]
    return info.VSVersionInfo(info.FixedFileInfo(filevers=number, prodvers=number), parts)


if sys.platform == "win32":
    # An executable either always opens a console or never writes to one, so there are two.
    executables = [
        executable(name, console=console, icon=ICON, version=windows_details(name))
        for name, console in (("fairdesk", True), ("fairdesk-window", False))
    ]
else:
    executables = [executable("fairdesk", console=sys.platform == "linux")]
folder = COLLECT(*executables, files, name="fairdesk", upx=False)

if sys.platform == "darwin":
    project = {
        "UTTypeIdentifier": "fairdesk.project",
        "UTTypeDescription": "FairDesk project",
        "UTTypeConformsTo": ["public.data"],
        "UTTypeTagSpecification": {"public.filename-extension": ["fairdesk"]},
    }
    opens = {
        "CFBundleTypeName": "FairDesk project",
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Owner",
        "LSItemContentTypes": ["fairdesk.project"],
    }
    BUNDLE(
        folder,
        name="FairDesk.app",
        icon=ICON,
        version=__version__,
        bundle_identifier="fairdesk.FairDesk",
        info_plist={
            "CFBundleDocumentTypes": [opens],
            "CFBundleLocalizations": sorted(LANGUAGES),
            "LSMinimumSystemVersion": "14.4",
            "NSPrincipalClass": "NSApplication",
            "UTExportedTypeDeclarations": [project],
        },
    )
