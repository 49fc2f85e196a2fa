"""A small file system of a test's own, which really fills up."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def small_disk(folder):
    """Covers the folder. The test is skipped where mounting is not allowed."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m,mode=700", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a tmpfs here")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, but_bytes=0):
    filler = disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(disk).free - but_bytes))
    try:
        yield
    finally:
        filler.unlink()
