import errno
import os

import pytest

import annowidgets as aw
from annowidgets.atomic import write_atomically


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write_atomically(tmp_path / "answers.csv", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(aw.InputError, match=r"answers\.csv: No space left"):
        write_atomically(path, b"new")
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


def test_a_link_and_private_permissions_survive(tmp_path):
    path, link = write_atomically(tmp_path / "answers.csv", b"old"), tmp_path / "latest.csv"
    path.chmod(0o600)
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(aw.InputError, match="it is a folder"):
        write_atomically(tmp_path, b"")
