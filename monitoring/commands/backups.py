"""`backup` and `restore`."""

import sys
from pathlib import Path


def backup(file: Path) -> None:
    """Save the database, the secret key and waiting uploads as one private file."""
    from monitoring.backup.saving import save

    save(file)
    print(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB).", file=sys.stderr)


def restore(file: Path) -> None:
    """Load a backup into an empty home, and upgrade it to this release."""
    from monitoring.backup import restoring

    restoring.restore(file)
    print(f"Restored {file}.", file=sys.stderr)
