import pytest
from test_commands import MAP
from test_commands import run as run


def test_a_point_may_have_commas_as_islands_does(run):
    spaced = run(f"path {MAP} --start -4 0 --goal 4 0.5")
    assert spaced[0] == 0 and run(f"path {MAP} --start -4,0 --goal=4,0.5") == spaced


@pytest.mark.parametrize("start", ["2,5 3", "2,5 3,5", "2,", "1,2,3,4"])
def test_decimal_commas_are_no_point(run, start):
    assert run(f"path {MAP} --start {start} --goal 4 0")[0] == 2


def test_an_error_suggests_only_flags(run):
    code, _, error = run(f"path {MAP} --start -4 0 --goal 0.5 0")
    assert code == 2 and error.endswith("; --snap 0.53 moves it there\n")
    assert run(f"path {MAP} --start -4 0 --goal 0.5 0 --snap 0.53")[0] == 0
    assert (
        "that --islands dropped" in run(f"path {MAP} --islands largest --start 4 4 --goal 4 0")[2]
    )
