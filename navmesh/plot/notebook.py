"""What notebooks show. These figures bypass pyplot, which would show each a second time."""

import base64
import html
import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import fit_figure

if TYPE_CHECKING:
    from ..comparison import Comparison


def map_png(plot: Callable[[Axes], Any]) -> bytes:
    """The picture that a `plot` method draws."""
    figure = Figure(layout="constrained")
    fit_figure(plot(figure.subplots()), 6)
    return _png(figure, 100)


def comparison_html(comparison: "Comparison") -> str:
    """The table, with the picture below it."""
    figure = Figure(layout="constrained")
    comparison.plot(figure)
    picture = base64.b64encode(_png(figure, 80)).decode()
    return (
        f"<pre>{html.escape(repr(comparison))}</pre>"
        f'<img alt="One query by each method" src="data:image/png;base64,{picture}">'
    )


def _png(figure: Figure, dpi: int) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi)
    return file.getvalue()
