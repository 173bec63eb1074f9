"""pyarrow, pandas and polars read our Parquet, and we read theirs as we read the same table in CSV."""

import datetime
import decimal
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pyxdf
from harness import ROOT

SESSION = ROOT / "golden" / "format" / "2-session.ptape"
ROWS = 700


def digest(posetape, file, *options):
    return posetape.json("info", file, "--json", *options)["digest"]


def poses():
    """A long table of two objects, with a hole and columns that are no part of a pose."""
    random = np.random.default_rng(1)
    table = pd.DataFrame({"time": np.arange(ROWS) // 2 / 50, "name": ["Head", "Left hand"] * (ROWS // 2)})
    table["x"], table["y"] = random.normal(size=ROWS), random.normal(size=ROWS).astype(np.float32)
    table["z"], table["yaw"] = random.integers(-5, 5, ROWS), random.uniform(-180, 180, ROWS).round(3)
    table["note"], table["is_seen"] = 'a, "b"', True
    table.loc[601, "x"] = np.nan
    return table


def assert_read_as_csv(posetape, *options):
    """Checks t.parquet against t.csv, and returns what was said of it."""
    ours = posetape.run("convert", "t.parquet", "-", *options)
    assert ours.stdout == posetape.run("convert", "t.csv", "-", *options).stdout
    return ours.stderr


@pytest.mark.parametrize("stream", ["Amplifier", "TransformSim", "Eyes", "Triggers"])
def test_every_library_finds_the_samples_under_the_columns_of_the_csv(posetape, tmp_path, stream):
    for output in ("s.parquet", "s.csv", "s.xdf"):
        posetape.run("convert", SESSION, output, "--stream", stream, "--timestamps", "original")
    (expected,), _ = pyxdf.load_xdf(tmp_path / "s.xdf", synchronize_clocks=False, dejitter_timestamps=False)
    values, path = np.array(expected["time_series"]), tmp_path / "s.parquet"
    for table in (pd.read_parquet(path), pl.read_parquet(path).to_pandas()):
        assert list(table) == list(pd.read_csv(tmp_path / "s.csv"))
        np.testing.assert_array_equal(table.pop("time"), expected["time_stamps"])
        np.testing.assert_array_equal(table.to_numpy(), values)
        assert stream == "Triggers" or table.to_numpy().dtype == values.dtype
    stored = json.loads(pq.read_schema(path).metadata[b"posetape"])
    assert stored["header"].strip() == posetape.run("info", SESSION, "--stream", stream, "--xml").stdout.strip()
    assert stored["digest"] == digest(posetape, path) == digest(posetape, SESSION, "--stream", stream)


def test_our_file_saved_again_is_the_recording_until_it_is_changed(posetape, tmp_path):
    posetape.run("simulate", "pile", "-n", 3, "--duration", 1, "-o", "run.ptape")
    posetape.run("convert", "run.ptape", "run.parquet", "--entity", "*=Agreed")
    table = pq.read_table(tmp_path / "run.parquet")
    pq.write_table(table, tmp_path / "again.parquet", row_group_size=7)
    assert digest(posetape, "again.parquet") == digest(posetape, "run.parquet")
    clips = [digest(posetape, f"{name}.parquet", "--rate", 45) for name in ("again", "run")]
    assert clips[0] == clips[1]

    names = table.column_names
    for changed in (
        table.slice(10, 20),
        table.select(names[:1] + names[11:]),
        table.set_column(1, names[1], pa.array(np.arange(60, dtype=np.float32))),
        table.rename_columns([names[0], names[2], names[1], *names[3:]]).replace_schema_metadata(table.schema.metadata),
    ):
        pq.write_table(changed, tmp_path / "t.parquet")
        changed.to_pandas().to_csv(tmp_path / "t.csv", index=False)
        assert "so it is read as a table" in assert_read_as_csv(posetape)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "gzip", "row_group_size": 300, "data_page_size": 200, "write_batch_size": 50},
        {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0", "write_page_checksum": True},
        {"use_dictionary": False, "column_encoding": {"name": "DELTA_BYTE_ARRAY", "note": "DELTA_LENGTH_BYTE_ARRAY"}},
        None,
    ],
    ids=["snappy", "gzip", "zstd", "deltas", "polars"],
)
def test_a_table_reads_as_its_csv(posetape, tmp_path, options):
    table = poses()
    table.to_csv(tmp_path / "t.csv", index=False)
    if options is None:
        pl.from_pandas(table).write_parquet(tmp_path / "t.parquet")
    else:
        table.astype({} if options else {"name": "category"}).to_parquet(tmp_path / "t.parquet", **options)
    said = assert_read_as_csv(posetape, "--from", "unreal")
    assert "Left hand in 1 frame" in said and "note, is_seen" in said
    assert "--from" in posetape.run("convert", "t.parquet", "-", code=2).stderr


@pytest.mark.parametrize("kind", ["datetime64[ns]", "datetime64[ms, Europe/Paris]", "int96", "ms", "ns"])
def test_timestamps_and_durations_are_times(posetape, tmp_path, kind):
    table = poses()
    steps = pd.to_timedelta(np.arange(ROWS) // 2, unit="ms")
    if kind in ("ms", "ns"):
        table["time"] = steps.as_unit(kind)
    else:
        dates = pd.Series(pd.Timestamp("2024-02-29 09:26:53", tz="UTC") + steps)
        table["time"] = dates.astype(kind) if "/" in kind else dates.dt.tz_localize(None).dt.as_unit("ns")
    table = table.set_index("time")
    table.to_csv(tmp_path / "t.csv")
    table.to_parquet(tmp_path / "t.parquet", use_deprecated_int96_timestamps=kind == "int96")
    assert "0.350 s, 350 frames" in assert_read_as_csv(posetape, "--from", "unity", "--unit", "m")
    pl.from_pandas(table.reset_index()).write_parquet(tmp_path / "t.parquet")
    assert_read_as_csv(posetape, "--from", "unity", "--unit", "m")


def test_structs_lists_and_rarer_numbers_give_their_values(posetape, tmp_path):
    position = {
        "x": pa.array([decimal.Decimal("-1.250"), decimal.Decimal("2.125")]),
        "y": pa.array(np.array([0.5, -3], np.float16)),
        "z": pa.array([4_000_000_000, 0], pa.uint32()),
    }
    table = {
        "time": [datetime.time(0, 0, 1), datetime.time(0, 0, 1, 500_000)],
        "position": pa.StructArray.from_arrays(position.values(), position.keys()),
        "orientation": [[0, 0.6, 0, 0.8], None],
        "picture": [np.random.default_rng(1).bytes(2 << 20), b""],
    }
    pq.write_table(pa.table(table), tmp_path / "t.parquet")
    ran = posetape.run("convert", "t.parquet", "-", "--from", "unity", "--fill", "hold")
    assert ran.stdout.splitlines()[1:] == [
        "1,-1.25,0.5,4000000000,0,0.6,0,0.8,1,1,1",
        "1.5,2.125,-3,0,0,0.6,0,0.8,1,1,1",
    ]
    assert "unread    picture" in ran.stderr


def test_a_column_of_text_does_not_change_what_a_double_means(posetape, tmp_path):
    pq.write_table(pa.table({"time": [0, 1], "x": [1.234, 2.345], "y": ["0,5", "1,234"]}), tmp_path / "t.parquet")
    assert "--decimal" in posetape.run("convert", "t.parquet", "-", "--from", "unity", code=2).stderr
    rows = posetape.run("convert", "t.parquet", "-", "--from", "unity", "--decimal", "comma").stdout.splitlines()
    assert [row.split(",")[1:3] for row in rows[1:]] == [["1.234", "0.5"], ["2.345", "1.234"]]


@pytest.mark.parametrize(("codec", "name"), [("brotli", "Brotli"), ("lz4", "LZ4")])
def test_another_compression_is_named(posetape, tmp_path, codec, name):
    poses().to_parquet(tmp_path / "t.parquet", compression=codec)
    said = posetape.run("info", "t.parquet", code=2).stderr
    assert name in said and "snappy, zstd or gzip" in said
