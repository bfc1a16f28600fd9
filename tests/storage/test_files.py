import errno
import fcntl
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hcp.storage.files import clear_abandoned, replacing, write_bytes
from hcp.storage.locks import lock


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    def interrupted():
        with replacing(tmp_path / "file") as file:
            file.write(b"half")
            raise KeyboardInterrupt

    (tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_threads_that_write_one_path_leave_one_whole_file(tmp_path):
    contents = [bytes([n]) * (100_000 + n) for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write_bytes, [tmp_path / "file"] * 40, contents))
    (path,) = tmp_path.iterdir()
    assert path.read_bytes() in contents


def test_only_a_dead_writers_partial_file_is_cleared(tmp_path):
    killed = "import os, pathlib, hcp.storage.files as f\n"
    killed += "with f.replacing(pathlib.Path('killed')): os._exit(0)"
    subprocess.run([sys.executable, "-c", killed], cwd=tmp_path, check=True)
    (dead,) = tmp_path.iterdir()
    process = dead.name.split(".")[-2]
    remote, stale = (tmp_path / f".{name}.node7.{process}.partial" for name in "ab")
    remote.touch()
    stale.touch()
    os.utime(stale, (0, 0))
    with replacing(tmp_path / "live"):
        clear_abandoned(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"live", remote.name}


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_gives_a_warning(tmp_path, monkeypatch, caplog, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "lockf", refuse)
    with lock(tmp_path / "lock", wait=False):
        assert "no file locks" in caplog.text


def test_a_lock_is_a_record_lock_that_keeps_out_this_process_too(tmp_path):
    other = "import fcntl; fcntl.lockf(open('lock', 'a'), fcntl.LOCK_EX | fcntl.LOCK_NB)"

    def is_free():
        tried = subprocess.run([sys.executable, "-c", other], cwd=tmp_path, capture_output=True)
        return tried.returncode == 0

    with lock(tmp_path / "lock", wait=False):
        assert lock(tmp_path / "lock", wait=False) is None
        assert not is_free()
    assert is_free()
    with lock(tmp_path / "lock", wait=False) as again:
        assert again
