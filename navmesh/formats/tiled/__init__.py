"""Tiled's TMX and JSON maps."""

from .tmx import read_tmx
from .walls import TiledMap, is_tiled, read_tiled

__all__ = ["TiledMap", "is_tiled", "read_tiled", "read_tmx"]
