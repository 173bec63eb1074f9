"""One stream is a session of one: an option does the same with and without `--all-streams`, and from Python."""

import warnings

import numpy as np
import pytest
from harness import ROOT
from numpy.testing import assert_array_equal

import posetape
from posetape import _native
from posetape._options import ReadOptions, WriteOptions

# For each reading option: a file, and a value that changes what is read of it.
CASES = {
    "timestamps": ("rig.xdf", "original"),
    "from": ("rig.xdf", "ros"),
    "unit": ("Game.log", "m"),
    "quaternion-order": ("rig.xdf", "wxyz"),
    "origin": ("rig.xdf", "1,2,3"),
    "rename": ("Game.log", "A_1=B"),
    "rate": ("rig.xdf", "7"),
    "fill": ("lost.ptape", "linear"),
    "shift": ("rig.xdf", "Rig=2"),
    "dejitter": ("rig.xdf", "Rig"),
    "only": ("Game.log", "A_1"),
    "exclude": ("Game.log", "A_1"),
    "entity": ("Game.log", "A_1=Enemy"),
    "session": ("twice.csv", "2"),
    "columns": ("poses.csv", "x=z,z=x"),
    "pattern": ("Game.log", r"(?<name>A_1) X=(?<z>\S+) Y=(?<y>\S+) Z=(?<x>\S+)"),
    "time-unit": ("poses.csv", "ms"),
    "angle-unit": ("poses.csv", "rad"),
    "decimal": ("doubtful.csv", "point"),
    "separator": ("poses.csv", "comma"),
    "encoding": ("latin.csv", "iso-8859-7"),
    "input-format": ("poses.csv", "table"),
    "fix-scale": ("mirrored.csv", True),
    "keep-invalid": ("mirrored.csv", True),
}
# On a file that leaves no doubt, these can only confirm what is detected.
CONFIRMING = {"separator", "input-format"}


@pytest.fixture
def files(shell, tmp_path):
    cases = ROOT / "tests" / "formats" / "cases"
    shell.run("convert", cases / "clocks" / "bursts.xdf", "rig.xdf", "--stream", "Rig")
    shell.run("convert", cases / "missing" / "hole.xdf", "lost.ptape", "--rate", 20)
    rows = "".join(f"{row / 10},Kät,{row / 8},1,2,{row * 9},10,0\n" for row in range(5))
    heading = "time,name,x,y,z,rot_x,rot_y,rot_z\n"
    lines = (f"[000{row}.00][ {row}]LogTemp: A_{own} X={row} Y=2 Z=3\n" for row in range(1, 5) for own in (1, 2))
    texts = {
        "Game.log": "".join(lines),
        "poses.csv": heading + rows,
        "twice.csv": heading + rows + rows.replace(",1,2,", ",2,1,"),
        "doubtful.csv": "time;x;y;z\n1;1,234;0;0\n2;1,235;0;0\n",
        "mirrored.csv": "time,x,y,z,scale_x,scale_y,scale_z\n0,0,0,0,-1,1,1\n1,1,0,0,-1,1,1\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "latin.csv").write_text(heading + rows, encoding="cp1252")


def test_every_option_has_a_case_and_a_typed_keyword():
    assert {*CASES, "stream"} == {flag for _, flag in _native.keywords(True)}
    for typed, of_reading in [(ReadOptions, True), (WriteOptions, False)]:
        assert set(typed.__annotations__) == {keyword for keyword, _ in _native.keywords(of_reading)}


@pytest.mark.parametrize("flag", CASES)
def test_an_option_does_the_same_on_every_path(shell, files, tmp_path, flag):
    file, value = CASES[flag]
    given = {flag: value, **({"from": "unity", "unit": "m"} if file.endswith(".csv") else {})}

    def words(options):
        return [f"--{name}" if own is True else f"--{name}={own}" for name, own in options.items()]

    for extension in ("ptape", "jsonl"):
        shell.run("convert", file, f"one.{extension}", *words(given))
        shell.run("convert", file, f"all.{extension}", *words(given), "--all-streams")
        assert (tmp_path / f"one.{extension}").read_bytes() == (tmp_path / f"all.{extension}").read_bytes()
    without = {name: own for name, own in given.items() if name != flag}
    plain = shell.run("convert", file, "-", "--format", "jsonl", *words(without), code=None).stdout
    assert (plain == (tmp_path / "one.jsonl").read_text(encoding="utf-8")) == (flag in CONFIRMING)

    keywords = {own: keyword for keyword, own in _native.keywords(True)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        loaded = posetape.load(file, **{keywords[name]: own for name, own in given.items()})
        written = posetape.load("one.ptape", timestamps=given.get("timestamps"))
    assert (loaded.digest, loaded.names, loaded.entity_types) == (written.digest, written.names, written.entity_types)
    assert_array_equal(loaded.data, written.data)
    assert np.allclose(loaded.times, written.times, rtol=0, atol=1e-9)
