"""The application on Linux: what it carries, what it asks of the system, its .tar.gz and its .deb."""

import filecmp
import platform
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

import icu_data
from start import LIBRARIES, ROOT, X_WINDOW_LIBRARIES, SetupError

MOST_BYTES = 400_000_000
FILES = Path(__file__).with_name("linux")

# The system's libraries that go into the application: Python's, and those that a desktop may lack, since whoever
# unpacks the .tar.gz may have no way to install them. The others are on every desktop, and must match its drivers,
# fonts and keyboard tables or get its security updates.
_CARRIED = re.compile(
    r"lib(bz2|expat|ffi|gomp|lzma|python[\d.]+|uuid|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so"
)
_PACKAGES = {
    **{library: package for package, library in {**LIBRARIES, **X_WINDOW_LIBRARIES}.items()},
    **dict.fromkeys(("libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1"), "libc6"),
    **dict.fromkeys(("ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"), "libc6"),
    **dict.fromkeys(("libcrypto.so.3", "libssl.so.3"), "libssl3"),
    "libgcc_s.so.1": "libgcc-s1",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libstdc++.so.6": "libstdc++6",
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libwayland-egl.so.1": "libwayland-egl1",
    "libxcb.so.1": "libxcb1",
    "libz.so.1": "zlib1g",
    "libzstd.so.1": "libzstd1",
}
_CONTROL = """\
Package: fairdesk
Version: {version}
Architecture: {architecture}
Maintainer: The FairDesk project
Installed-Size: {kibibytes}
Depends: {depends}
Section: science
Priority: optional
Description: measure, explain and repair disparities in credit decisions
 FairDesk tells a lender's risk officer whether a credit decision treats a
 protected group worse, why, and what each remedy would cost.
"""


def is_system_library(source: str) -> bool:
    return bool(re.fullmatch(r"(/usr)?/lib/\w+-linux-gnu/[^/]+", source))


def is_carried(source: str) -> bool:
    return not is_system_library(source) or bool(_CARRIED.match(Path(source).name))


def package(application: Path, version: str, out: Path) -> list[Path]:
    _shrink(application)
    size = unpacked_bytes(application)
    if size > MOST_BYTES:
        raise SetupError(f"The application is {size / 1e6:.0f} MB, over its {MOST_BYTES / 1e6:.0f}. See trimming.py.")
    print(f"The application is {size / 1e6:.0f} MB unpacked.", flush=True)
    return [_tarball(application, version, out), _deb(application, version, out)]


def unpacked_bytes(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*"))


def dependencies(application: Path) -> list[str]:
    """The Debian packages of every library that is linked to and not carried."""
    headers = subprocess.check_output(["objdump", "--private-headers", *_binaries(application)], errors="replace")
    there = {path.name for path in application.rglob("*") if path.exists()}
    needed = set(re.findall(r"NEEDED +(\S+)", headers)) - there
    if unknown := needed - _PACKAGES.keys():
        raise SetupError(f"{', '.join(sorted(unknown))}: linked to, but neither carried nor among the known packages.")
    glibc = max(map(int, re.findall(r" GLIBC_2\.(\d+)", headers)))
    others = {_PACKAGES[library] for library in needed} - {"libc6"}
    return [f"libc6 (>= 2.{glibc})", *sorted(others), "fonts-dejavu-core", "tzdata"]


def _binaries(application: Path) -> Iterator[Path]:
    for path in application.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as stream:
                if stream.read(4) == b"\x7fELF":
                    yield path


def _shrink(application: Path) -> None:
    icu_data.shrink(min(application.glob("_internal/PySide6/Qt/lib/libicudata.so.*")))
    # strip damages the libraries that patchelf has moved into a wheel, and cuts Python's code off the executable.
    libraries = [path for path in _binaries(application) if ".so" in path.name and path.parent.suffix != ".libs"]
    subprocess.check_call(["strip", *libraries])
    link_copies(application)


def link_copies(application: Path) -> None:
    """NumPy's and SciPy's wheels carry some of the same libraries, which their names' hashes tell apart."""
    first: dict[str, Path] = {}
    for path in sorted(application.glob("_internal/*.libs/*")):
        kept = first.setdefault(path.name, path)
        if kept != path and not path.is_symlink() and filecmp.cmp(kept, path, shallow=False):
            path.unlink()
            path.symlink_to(Path("..", kept.parent.name, kept.name))


def _tarball(application: Path, version: str, out: Path) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    path = out / f"fairdesk-{version}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(application, "fairdesk", filter=anonymous)
    return path


def _deb(application: Path, version: str, out: Path) -> Path:
    """dpkg's triggers renew the menus, icons and file types, so the package needs no scripts of its own."""
    tree = application.with_name("deb")
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(application, tree / "usr/lib/fairdesk", symlinks=True)
    for place, source in {
        "applications/fairdesk.desktop": FILES / "fairdesk.desktop",
        "mime/packages/fairdesk.xml": FILES / "fairdesk.xml",
        "icons/hicolor/256x256/apps/fairdesk.png": ROOT / "resources/icon.png",
        "icons/hicolor/scalable/apps/fairdesk.svg": ROOT / "resources/icon.svg",
        "doc/fairdesk/copyright": application / "THIRD-PARTY-NOTICES.txt",
    }.items():
        (tree / "usr/share" / place).parent.mkdir(parents=True)
        shutil.copyfile(source, tree / "usr/share" / place)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/fairdesk").symlink_to("../lib/fairdesk/fairdesk")

    architecture = subprocess.check_output(["dpkg", "--print-architecture"], encoding="ascii").strip()
    facts = {"kibibytes": unpacked_bytes(tree) // 1024, "depends": ", ".join(dependencies(application))}
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text(_CONTROL.format(version=version, architecture=architecture, **facts), "utf-8")
    subprocess.check_call(["chmod", "-R", "u=rwX,go=rX", tree])
    path = out / f"fairdesk_{version}_{architecture}.deb"
    subprocess.check_call(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", tree, path])
    return path
