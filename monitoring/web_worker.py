"""The web server's kind of process."""

import socket
import time

from gunicorn.workers.gthread import ThreadWorker

PAUSE_PER_CLIENT_S = 0.0005
MAX_PAUSE_S = 0.003


class FairWorker(ThreadWorker):
    """Lets a process with fewer clients take a new one first.

    A kept-alive client stays with its process, whose threads share one core. Left to chance,
    one process often takes nearly all of those that arrive together.
    """

    def accept(self, listener: socket.socket) -> None:
        time.sleep(min(self.nr_conns * PAUSE_PER_CLIENT_S, MAX_PAUSE_S))
        super().accept(listener)
