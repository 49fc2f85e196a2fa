"""`doctor`."""

import typer


def doctor() -> None:
    """Check the installation, and say how to mend each fault. Exits with 1 if there is one."""
    from monitoring.service import connected

    with connected(migrate=False):
        from django.db import Error
        from redis import RedisError

        from monitoring.checkup import CHECKS

        is_sound = True
        for name, check in CHECKS.items():
            try:
                faults = list(check())
            except (Error, RedisError) as error:
                cause = str(error).partition("\n")[0]
                faults = [f"Not checked ({cause}). Mend the faults above first."]
            print("\n".join(f"FAULT {name}: {fault}" for fault in faults) or f"ok    {name}")
            is_sound &= not faults
    raise typer.Exit(0 if is_sound else 1)
