"""Opening the viewer on a screen."""

from typing import Any

from matplotlib import pyplot

from ..api.nav_mesh import NavMesh
from ..core.errors import NavMeshError
from .window import Viewer


def require_display() -> None:
    """Raise an error if matplotlib cannot open a window."""
    try:
        figure = pyplot.figure()
    except (ImportError, RuntimeError):  # a backend was asked for that does not work here
        pass
    else:
        toolkit = figure.canvas.required_interactive_framework  # closing forgets it
        pyplot.close(figure)
        if toolkit:
            return
    raise NavMeshError(
        "cannot open a window: there is no display, or no toolkit such as Tk or Qt; "
        "'navmesh plot MAP' draws to a file"
    )


def view(mesh: NavMesh, start: Any = None, goal: Any = None, **options: Any) -> Viewer:
    """Open a `Viewer`, which takes the same arguments, and wait until its window is closed."""
    require_display()
    viewer = Viewer(mesh, start, goal, **options)
    pyplot.show()
    return viewer
