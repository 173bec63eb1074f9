"""The official validator passes our Motion-BIDS, whose onsets are those that pyxdf computes."""

import json
import os
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pyxdf
from harness import ROOT

SESSION = ROOT / "golden" / "format" / "2-session.ptape"
LOG = ROOT / "tests" / "convert" / "cases" / "print-string.log"
VALIDATOR = Path(sysconfig.get_path("scripts")) / "bids-validator-deno"
# What only the people who made a data set can add.
LEFT_TO_PEOPLE = {
    "README_FILE_MISSING",
    "TOO_FEW_AUTHORS",
    "NO_AUTHORS",
    "JSON_KEY_RECOMMENDED",
    "SIDECAR_KEY_RECOMMENDED",
}


def export(posetape, file, *options):
    return posetape.run("convert", file, "study", "--format", "bids", "--task", "Head nodding", *options)


def test_the_validator_passes_a_data_set_of_several_recordings(posetape, tmp_path):
    export(posetape, SESSION, "--subject", "01", "--bids", "ses=a")
    export(posetape, LOG, "--subject", "02", "--bids", "ses=a,tracksys=game,acq=x,run=01", "--to", "unreal")
    # A file that is wrong shows that the validator judges ours.
    export(posetape, LOG, "--subject", "03", "--bids", "ses=a")
    next((tmp_path / "study" / "sub-03").rglob("*_motion.json")).write_text('{"TaskName": "a"}')
    settings = {**os.environ, "DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": str(tmp_path / "deno")}
    report = json.loads(posetape.spawn(VALIDATOR, "study", "--format", "json", env=settings).ends(None).stdout)
    assert report["summary"]["dataTypes"] == ["motion"] and len(report["summary"]["subjects"]) == 3
    issues = [issue for issue in report["issues"]["issues"] if issue["code"] not in LEFT_TO_PEOPLE]
    found = {(issue["code"], issue.get("subCode"), issue.get("location", "")[:7]) for issue in issues}
    assert found == {
        ("SIDECAR_KEY_REQUIRED", "SamplingFrequency", "/sub-03"),
        # A warning, since a log has no markers.
        ("EVENTS_TSV_MISSING", None, "/sub-02"),
        ("EVENTS_TSV_MISSING", None, "/sub-03"),
    }


def test_latencies_and_onsets_are_on_the_recorder_s_clock(posetape, tmp_path):
    posetape.run("convert", SESSION, "session.xdf", "--all-streams")
    streams, _ = pyxdf.load_xdf(tmp_path / "session.xdf", dejitter_timestamps=False)
    poses, markers = ({own["info"]["type"][0]: own for own in streams}[kind] for kind in ("Transforms", "Markers"))
    assert 'no place for "Amplifier"' in export(posetape, "session.xdf", "--subject", "01").stderr
    stem = tmp_path / "study/sub-01/motion/sub-01_task-Headnodding_tracksys-TransformSim"
    motion, first = np.loadtxt(f"{stem}_motion.tsv"), poses["time_stamps"][0]
    np.testing.assert_allclose(motion[:, 0], poses["time_stamps"] - first, atol=1e-6)
    np.testing.assert_array_equal(motion[:, 1:].astype(np.float32), poses["time_series"][:, :7])
    events = pd.read_csv(f"{stem}_events.tsv", sep="\t")
    np.testing.assert_allclose(events["onset"], markers["time_stamps"] - first, atol=1e-6)
    assert list(events["trial_type"]) == [text for (text,) in markers["time_series"]]
