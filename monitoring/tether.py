"""Runs a program only for as long as somebody holds a lock, so that it is never orphaned.

Even after `kill -9` of every holder, the program is stopped in good order. This file is run
as a script, with the standard library alone, which keeps it at a few megabytes.
"""

import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any


def start_tethered(
    command: list[str],
    *,
    lifeline: Path,
    shared: bool,
    stop_signal: int,
    grace_s: float,
    alive_fd: int | None = None,
    user: int | None = None,
    group: int | None = None,
    **popen_options: Any,
) -> subprocess.Popen[bytes]:
    """Start `command` out of the terminal's reach. Terminating the result stops it.

    The result leads the program's process group, and ends when the program does.

    `shared` says how the holders lock `lifeline`. The program inherits `alive_fd`, a locked
    file, and its process id is written there.
    """
    plan = {
        "command": command,
        "lifeline": str(lifeline),
        "shared": shared,
        "stop_signal": stop_signal,
        "grace_s": grace_s,
        "alive_fd": alive_fd,
        "user": user,
        "group": group,
    }
    return subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, json.dumps(plan)],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        pass_fds=[] if alive_fd is None else [alive_fd],
        **popen_options,
    )


def _run(plan: dict[str, Any]) -> int:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    lifeline = os.open(plan["lifeline"], os.O_RDWR)
    alive_fd = plan["alive_fd"]
    program = subprocess.Popen(
        plan["command"],
        pass_fds=[] if alive_fd is None else [alive_fd],
        user=plan["user"],
        group=plan["group"],
        extra_groups=None if plan["user"] is None else [],
    )
    if alive_fd is not None:
        os.write(alive_fd, str(program.pid).encode())
        os.close(alive_fd)

    def stop_when_abandoned() -> None:
        fcntl.flock(lifeline, fcntl.LOCK_EX if plan["shared"] else fcntl.LOCK_SH)
        stop.set()

    def stop_when_ended() -> None:
        program.wait()
        stop.set()

    for watch in (stop_when_abandoned, stop_when_ended):
        threading.Thread(target=watch, daemon=True).start()
    # Waking now and then lets the signal handler run, whichever thread the signal reached.
    while not stop.wait(0.5):
        pass
    if program.returncode is None:
        program.send_signal(plan["stop_signal"])
        with suppress(subprocess.TimeoutExpired):
            program.wait(plan["grace_s"])
        os.killpg(0, signal.SIGKILL)  # whatever is left of the program, and this process
    status = program.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_run(json.loads(sys.argv[1])))
