"""The proof's watch on the application must be able to catch one that misbehaves."""

import shutil
import subprocess
import sys
from pathlib import PurePosixPath

import pytest

from conduct import STRACE, conduct_of, read_traces, within


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ('openat(AT_FDCWD</here>, "../a", O_WRONLY|O_CREAT, 0666) = 3</a>', ["/a"]),
        ('openat(AT_FDCWD</here>, "/a", O_RDWR) = -1 EACCES (Permission denied)', []),
        ('openat(AT_FDCWD</here>, "/O_CREAT", O_RDONLY|O_CLOEXEC) = 3</O_CREAT>', []),
        ('mkdir("a, \\"b\\"", 0777)                = 0', ['/start/a, "b"']),
        ('rename("/a", "/b") = 0', ["/a", "/b"]),
        ('unlinkat(3</there>, "a", 0) = 0', ["/there/a"]),
        ('symlink("/etc/a", "/b") = 0', ["/b"]),
        ('newfstatat(AT_FDCWD</here>, "/a", {st_mode=S_IFREG|0644, ...}, 0) = 0', []),
    ],
)
def test_only_a_change_that_succeeded_is_a_write(line, written):
    assert conduct_of([line], "/start").written == set(map(PurePosixPath, written))


def test_even_a_refused_network_socket_counts_and_a_local_one_does_not():
    refused = "socket(AF_INET6, SOCK_STREAM, IPPROTO_IP) = -1 EAFNOSUPPORT (Address family not supported by protocol)"
    assert conduct_of([refused, "socket(AF_UNIX, SOCK_STREAM, 0) = 3<socket:[1]>"], "/").network == [refused]


def test_a_folder_whose_name_only_starts_alike_is_outside():
    inside, outside = PurePosixPath("/home/zoe/a"), PurePosixPath("/home/zoey/a")
    assert within([inside, outside], ["/home/zoe"]) == {inside}


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_a_real_child_process_is_caught(tmp_path):
    traces = tmp_path / "traces"
    traces.mkdir()
    child = "import socket; socket.socket().close(); open('é b', 'w').close()"
    parent = f"import subprocess, sys; subprocess.check_call([sys.executable, '-B', '-c', {child!r}])"
    subprocess.check_call(["strace", *STRACE, "-o", traces / "t", sys.executable, "-B", "-c", parent], cwd=tmp_path)
    seen = read_traces(traces, str(tmp_path))
    assert seen.written == {tmp_path / "é b"}
    assert [line.partition(",")[0] for line in seen.network] == ["socket(AF_INET"]
    assert len(seen.started) == 2
