"""Tiled's TMX and JSON maps."""

from .maps import TiledMap, is_tiled, read_tiled
from .tmx import read_tmx

__all__ = ["TiledMap", "is_tiled", "read_tiled", "read_tmx"]
