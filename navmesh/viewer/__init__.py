"""A point-and-click window for trying searches on a map."""

from .display import view
from .window import Viewer

__all__ = ["Viewer", "view"]
