"""The `parcelwatch` command. Heavy imports stay inside the commands, so that help is instant."""

import os
import sys
from typing import Annotated

import typer

from monitoring.commands import GROUPS
from monitoring.commands.backups import backup, restore
from monitoring.commands.doctor import doctor
from monitoring.errors import ServiceError
from monitoring.home import PACKAGE_DIR, checkout_dir
from parcelwatch.commands import frost, rust, soil
from parcelwatch.commands.check import check
from parcelwatch.commands.crops import crops
from parcelwatch.commands.extract import extract
from parcelwatch.commands.groups import groups
from parcelwatch.commands.readings import readings
from parcelwatch.errors import InputError

LOOPBACK = "127.0.0.1"
PASS_ARGUMENTS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}

Port = Annotated[int, typer.Option(min=1, max=65535, help="The web server's port.")]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"parcelwatch {version('parcelwatch')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Watch farmland: doubtful crop claims, frost, irrigation and coffee rust."""


@app.command()
def demo(port: Port = 8000) -> None:
    """Start everything, load a synthetic demo once, and print the address and login."""
    from monitoring.serve import serve_demo

    serve_demo(LOOPBACK, port)


@app.command()
def serve(
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
) -> None:
    """Start the web server, the workers, the schedule and any embedded server."""
    from monitoring.serve import serve_until_stopped

    serve_until_stopped(host, port)


app.command()(doctor)
app.command()(extract)
app.command()(check)
app.command()(crops)
app.command()(groups)
app.add_typer(frost.app, name="frost")
app.add_typer(soil.app, name="soil")
app.add_typer(rust.app, name="rust")
app.command()(readings)
app.command()(backup)
app.command()(restore)
for name, group in GROUPS.items():
    app.add_typer(group, name=name)


@app.command(context_settings=PASS_ARGUMENTS_ON, add_help_option=False)
def manage(context: typer.Context) -> None:
    """Run a Django management command, such as changepassword or shell."""
    from django.core.management import execute_from_command_line

    from monitoring.service import connected

    # Commands about migrations must find the database as it is.
    about_migrations = any("migrat" in command for command in context.args[:1])
    with connected(migrate=not about_migrations):
        execute_from_command_line(["parcelwatch manage", *context.args])


if checkout_dir():

    @app.command("test", context_settings=PASS_ARGUMENTS_ON, add_help_option=False)
    def run_tests(context: typer.Context) -> None:
        """Run the tests. Arguments go to pytest; paths start at the top of the checkout."""
        os.chdir(PACKAGE_DIR.parent)
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *context.args])


def main() -> None:
    try:
        app(prog_name="parcelwatch")
    except (InputError, ServiceError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
