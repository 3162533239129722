"""The keys: one table both binds them and lists them on screen."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from .crowd_mode import CrowdMode
from .mouse import Mouse
from .playback import Playback
from .protocol import Window
from .selection import Selection


class Binding(NamedTuple):
    label: str
    meaning: str  # with the present setting
    actions: dict[str, Callable[[], Any]]  # by matplotlib's name for the key


def bindings(
    window: Window, selection: Selection, playback: Playback, mouse: Mouse, crowd: CrowdMode
) -> list[Binding]:
    """The rows of the list of keys."""
    setup = window.setup

    def edit(change: Callable[..., Any], *arguments: Any) -> Callable[[], None]:
        return partial(window.edit, partial(change, *arguments))

    def replay(change: Callable[..., Any], *arguments: Any) -> Callable[[], None]:
        return partial(window.replay, partial(change, *arguments))

    def restyle(change: Callable[..., Any], *arguments: Any) -> Callable[[], None]:
        return partial(window.restyle, partial(change, *arguments))

    def method(key: str, kind: str) -> Binding:
        turn = {
            key: edit(selection.next_method, kind, 1),
            key.upper(): edit(selection.next_method, kind, -1),
        }
        return Binding(key, f"{kind} method: {selection.panels[kind].method}", turn)

    def layer(key: str, name: str) -> Binding:
        toggle = restyle(selection.layers.symmetric_difference_update, {name})
        return Binding(key, f"{name}: {'on' if name in selection.layers else 'off'}", {key: toggle})

    def tool(key: str, name: str) -> Binding:
        state = "on" if mouse.tool == name else "off"
        return Binding(key, f"draw a {name}: {state}", {key: restyle(mouse.toggle_tool, name)})

    wider, narrower = (edit(setup.step_radius, up) for up in (True, False))
    coarser, finer = (edit(selection.step_cell_size, up) for up in (True, False))
    back, forward = (replay(playback.step, count) for count in (-1, 1))
    faster, slower = (restyle(playback.change_speed, factor) for factor in (2, 0.5))
    is_on = crowd.crowd is not None

    def toggle_crowd() -> None:
        selection.shown = ("mesh",)
        crowd.toggle()

    fewer, more = (restyle(crowd.scale, factor) for factor in (0.5, 2))
    if is_on:
        searching = []
        shown = [
            Binding("[ ]", f"agents: {crowd.count}", {"[": fewer, "]": more}),
            layer("r", "routes"),
            Binding("space", "play or pause", {" ": replay(crowd.pause)}),
            Binding("enter", "start again", {"enter": replay(crowd.restart)}),
        ]
    else:
        searching = [
            Binding(
                "g", f"show: {' and '.join(selection.shown)}", {"g": edit(selection.next_layout)}
            ),
            method("m", "mesh"),
            method("n", "grid"),
            Binding(", .", f"cell size: {setup.cell_size:.4g}", {",": finer, ".": coarser}),
        ]
        shown = [
            layer("c", "corridor"),
            layer("e", "explored"),
            Binding(
                "f v",
                "the field, the sight",
                layer("f", "field").actions | layer("v", "sight").actions,
            ),
            Binding("space", "play or pause", {" ": replay(playback.toggle)}),
            Binding("← →", "one step", {"left": back, "right": forward}),
            Binding("enter", "skip to the end", {"enter": replay(playback.finish)}),
        ]
    higher, lower = (edit(setup.step_floor, up) for up in (True, False))
    floors = Binding("page ↓ ↑", setup.storey.name, {"pagedown": lower, "pageup": higher})
    return [
        *([floors] if setup.storey.count > 1 else []),
        Binding("a", f"crowd: {'on' if is_on else 'off'}", {"a": edit(toggle_crowd)}),
        *searching,
        Binding("- +", f"radius: {setup.radius:g}", {"-": narrower, "+": wider, "=": wider}),
        tool("b", "box"),
        tool("w", "wall"),
        Binding("u", "undo an obstacle", {"u": edit(setup.remove_obstacle)}),
        layer("p", "polygons"),
        *shown,
        Binding("↓ ↑", f"speed: {playback.speed:.3g}×", {"down": slower, "up": faster}),
        Binding("h", "the whole map", {"h": restyle(window.zoom_out)}),
        Binding("q", "quit", {"q": window.close}),
    ]
