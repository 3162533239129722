"""Numbers as people and spreadsheets write them, with either decimal mark and grouped digits."""

import re
import reprlib
from collections.abc import Iterable

from ..core.arguments import MAX_COORDINATE
from ..core.errors import NavMeshError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?")
    for mark, other in (",.", ".,")
}
_TYPOGRAPHY = {ord("\N{MINUS SIGN}"): "-"}
_SPACED = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")


def is_number(cell: str) -> bool:
    """Whether a cell holds a number without grouping."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def respelt(cell: str, value: float) -> str:
    """A number's cell as it came, if any program would read it so; or else in the plain way."""
    return (
        cell.strip()
        if is_number(cell) and "," not in cell and float(cell) == value
        else repr(value)
    )


def decimal_marks(cells: Iterable[str]) -> set[str | None]:
    """The decimal marks that some numbers show."""
    return {_decimal_mark(_plain(cell)) for cell in cells}


def _plain(cell: str) -> str:
    return _SPACED.sub("", cell.strip().translate(_TYPOGRAPHY))


def _decimal_mark(text: str) -> str | None:
    """The mark that a number shows to be the decimal one. 1,234 and 1.234 show nothing."""
    for mark, other in (",.", ".,"):
        if grouped := _GROUPED[mark].fullmatch(text):
            return other if grouped[2] or text.count(mark) > 1 else None
    return next((mark for mark in ",." if mark in text and _NUMBER.fullmatch(text)), None)


def read_number(cell: str, name: str, marks: set[str | None]) -> float:
    """A coordinate; `marks` are the decimal marks that the file's numbers show."""
    text = _plain(cell)
    mark = _decimal_mark(text)
    if mark is None and any(grouped.fullmatch(text) for grouped in _GROUPED.values()):
        # It is a decimal if the file shows so. A point is one unless the file shows commas.
        mark = "," if "," in text else "."
        if mark not in marks and (mark == "," or "," in marks):
            raise NavMeshError(
                f"{name} {cell!r} may be a decimal or thousands; write it without grouping, and "
                f"with the decimal mark of the other rows or a point"
            )
    other = "." if mark == "," else ","
    if _GROUPED[other].fullmatch(text):
        text = text.replace(other, "")
    if _NUMBER.fullmatch(text) and abs(value := float(text.replace(",", "."))) < MAX_COORDINATE:
        return value
    raise NavMeshError(f"{name} must be a number, not {reprlib.repr(cell)}")
