"""Whatever the bytes, a reader gives a result or an `InputError`."""

import json
import subprocess
import sys


def test_mutated_files_are_read_or_refused(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.harness.fuzzing", tmp_path, "1", "10"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    counts = json.loads(done.stdout)
    assert min(counts["read"], counts["refused"]) > 30
