"""The command line. Commands import the library only when they run, so help is quick."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from ..core.errors import NavMeshError
from .compare import compare
from .maps import build, demo, info, plot
from .output import BAD_INPUT, FAULT, INTERRUPTED, complain
from .path import path
from .regions import field, isochrone, matrix
from .view import view
from .warm_up import warm_up


@click.group(
    commands=[demo, info, build, plot, path, matrix, isochrone, field, compare, view, warm_up],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 done, 1 no path, 2 bad input.",
    invoke_without_command=True,
)
@click.version_option(package_name="navmesh")
@click.pass_context
def commands(context: click.Context) -> None:
    """True shortest paths. Start with: navmesh demo

    MAP is a GIS file, a DXF or SVG plan, a ROS YAML, a picture, a GeoTIFF, a Tiled map,
    a Moving AI .map, a .mesh, a 3D model, or a mesh that 'navmesh build' saved.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit with its code. An error is one line on standard error."""
    try:
        code = commands.main(arguments, "navmesh", standalone_mode=False) or 0
    except click.ClickException as error:
        code = complain(error.format_message(), BAD_INPUT)
    except (NavMeshError, OSError) as error:
        code = complain(error, BAD_INPUT)
    except MemoryError:
        code = complain("there is not enough memory for this map", BAD_INPUT)
    except click.Abort:
        code = INTERRUPTED
    except Exception as error:  # Python would exit with the code for no path
        code = complain(f"a fault in navmesh itself: {error!r}", FAULT)
    sys.exit(code)
