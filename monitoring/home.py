"""Where Parcelwatch keeps its state, its downloads and its demo data."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from monitoring.errors import ServiceError

PACKAGE_DIR = Path(__file__).resolve().parent
PRIVATE_FOLDERS = ("run", "logs", "secrets", "uploads")


def home_dir() -> Path:
    return _folder_from("PARCELWATCH_HOME", platformdirs.user_data_path("parcelwatch"))


def cache_dir() -> Path:
    """Holds only what can be downloaded again."""
    # Root runs PostgreSQL as another user, who cannot reach programs under /root.
    is_root = os.geteuid() == 0
    default = "/var/cache/parcelwatch" if is_root else platformdirs.user_cache_dir("parcelwatch")
    return _folder_from("PARCELWATCH_CACHE", Path(default))


def checkout_dir() -> Path | None:
    """The source tree that this code runs from, or None when it was installed."""
    root = PACKAGE_DIR.parent
    return root if (root / "hatch_build.py").is_file() else None


def demo_data_dir() -> Path:
    checkout = checkout_dir()
    return checkout / "fixtures" / "demo" if checkout else PACKAGE_DIR / "demo_data"


def serve_lock(home: Path) -> Path:
    """Locked for as long as `serve` or `demo` runs in this home."""
    return home / "run" / "serve.lock"


def prepare_home(home: Path) -> None:
    """Create the home, private to the user.

    A folder that already holds other things keeps its mode; ours inside it are still private.
    """
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if home.stat().st_uid == os.geteuid() and not any(home.iterdir()):
            home.chmod(0o700)
        for name in PRIVATE_FOLDERS:
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ServiceError(
            f"Cannot keep data in {home}: {error.strerror}. "
            "Set PARCELWATCH_HOME to a folder that you can write to."
        ) from error
    if (home / "run").stat().st_uid != os.geteuid():
        raise ServiceError(
            f"{home} belongs to another user. Run as that user, or set another PARCELWATCH_HOME."
        )


def kept_secret(home: Path, name: str) -> str:
    """A random secret that is made on first use and stays the same afterwards."""
    path = home / "secrets" / name
    if not path.exists():
        # Linking a finished file lets the first of several processes win, whole.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def _folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
