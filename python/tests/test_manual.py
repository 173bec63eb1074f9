"""The pages about robots are followed as written, and the package is installed as they say."""

import os
import re
import shutil
import socket
import sys

import pytest
from harness import ROOT, is_isolated

BLOCK = re.compile(r"(?:as `(?P<file>[\w.]+)`[^`\n]*:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)


def blocks(page):
    return list(BLOCK.finditer((ROOT / "docs" / page).read_text(encoding="utf-8")))


@pytest.mark.skipif(sys.platform == "win32", reason="the pages' commands are for a POSIX shell")
@pytest.mark.parametrize("page", ["first-robot.md", "trials.md"])
def test_a_pages_commands_run_and_print_what_it_shows(shell, tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with socket.create_server(("127.0.0.1", 0)) as free:
        ran, port = None, str(free.getsockname()[1])
    for block in blocks(page):
        if block["file"]:
            (tmp_path / block["file"]).write_text(block["text"])
        elif block["language"] == "sh":
            ran = shell.spawn("sh", "-ec", block["text"].replace("7400", port)).ends()
        elif block["language"] == "text":
            assert block["text"] in ran.stdout + ran.stderr
    assert ran


def test_the_python_pages_programs_print_their_results(shell):
    programs = [block["text"] for block in blocks("python.md") if block["language"] == "python"]
    assert len(programs) == 3
    quiet = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ADDRESS": "local"}
    for program in programs:
        if "import ray" not in program or is_isolated():
            assert re.search("[0-9a-f]{32}", shell.spawn(sys.executable, "-c", program, env=quiet).ends().stdout)


def test_the_installed_package_is_typed_and_drives_a_robot(shell, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "python", tmp_path / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    shell.spawn(sys.executable, "-m", "pip", "install", *offline, "--target", "installed", "./source").ends()
    assert (tmp_path / "installed" / "posetape" / "py.typed").exists()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    program = BLOCK.search((ROOT / "python" / "README.md").read_text())["text"]
    assert "'x': 0." in shell.spawn(sys.executable, "-c", program).ends().stdout
