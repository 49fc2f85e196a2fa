"""The embedded broker."""

import signal
from pathlib import Path

from monitoring.embedded.server import EmbeddedServer


class Valkey(EmbeddedServer):
    name = "valkey"
    url_variable = "REDIS_URL"
    stop_signal = signal.SIGTERM

    @property
    def socket(self) -> Path:
        return self.socket_dir / "valkey.sock"

    @property
    def url(self) -> str:
        return f"redis+socket://{self.socket}"

    def prepare(self, prefix: Path) -> list[str]:
        return [
            str(prefix / "bin" / "valkey-server"),
            *("--port", "0"),
            *("--unixsocket", str(self.socket)),
            *("--unixsocketperm", "600"),
            # Pending work is recorded in the database, so the broker need keep nothing.
            *("--save", ""),
        ]

    def answers(self) -> bool:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        once = Retry(NoBackoff(), retries=0)
        try:
            with redis.Redis(unix_socket_path=str(self.socket), retry=once) as client:
                return bool(client.ping())
        except redis.ConnectionError:
            return False
