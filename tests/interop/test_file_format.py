"""docs/file-format.md is enough to write a reader."""

import numpy as np
import tape_reader


def test_a_reader_written_from_the_document_gets_the_values_and_the_digest(posetape, tmp_path):
    posetape.run("simulate", "--seed", 3, "--duration", 75, "-n", 3, "-o", "run.ptape")
    posetape.run("convert", "run.ptape", "run.csv")
    xml, times, values = tape_reader.read(tmp_path / "run.ptape")
    table = np.loadtxt(tmp_path / "run.csv", delimiter=",", skiprows=1)
    assert np.array_equal(times, np.arange(4500) / 60)
    assert values.tobytes() == table[:, 1:].astype(np.float32).tobytes()
    assert tape_reader.digest(xml, times, values) == posetape.json("info", "run.ptape", "--json")["digest"]


def test_it_reads_numbers_that_came_from_text(posetape, tmp_path):
    heights = [f"{np.sin(row / 30):.4f}" for row in range(300)]
    rows = [f"{row / 100:.2f},0,{height},0" for row, height in enumerate(heights)]
    (tmp_path / "text.csv").write_text("\n".join(["time,x,y,z", *rows]))
    posetape.run("convert", "text.csv", "text.ptape", "--from", "stream")
    _, _, values = tape_reader.read(tmp_path / "text.ptape")
    assert np.array_equal(values[:, 1], np.array(heights, np.float32))
