"""The `warm-up` command."""

import click

from ..core.errors import NavMeshError


@click.command("warm-up")
@click.argument("features", metavar="[FEATURE]...", nargs=-1)
def warm_up(features: tuple[str, ...]) -> None:
    """Compile everything now, so that no later run has to.

    FEATURE limits it to some of: mesh, areas, links, prepare, regions, crowd, floors, bake,
    globe, grid.
    """
    from ..jit.cache import writable_folder
    from ..warming import warm_up as warming

    if (folder := writable_folder()) is None:
        raise NavMeshError("the cache cannot be written; set NUMBA_CACHE_DIR to a folder that can")
    warming.warm_up(*features)
    click.echo(f"compiled code is in {folder}")
