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


@pytest.mark.parametrize("page", ["python.md", "learning.md"])
def test_a_python_pages_programs_run_in_turn(shell, tmp_path, page):
    shutil.copy(ROOT / "golden" / "format" / "2-session.ptape", tmp_path / "session.ptape")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    programs = [block["text"] for block in blocks(page) if block["language"] == "python"]
    assert len(programs) >= 3
    quiet = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ADDRESS": "local"}
    for program in programs:
        (tmp_path / "test_page.py").write_text(program)
        if "def test_" in program:
            assert "1 passed" in shell.spawn(sys.executable, "-m", "pytest", "test_page.py").ends().stdout
        elif "import ray" not in program or is_isolated():
            assert shell.spawn(sys.executable, "test_page.py", env=quiet).ends().stdout


def test_the_packages_own_readme_runs(shell):
    program = BLOCK.search((ROOT / "python" / "README.md").read_text())["text"]
    assert shell.spawn(sys.executable, "-c", program).ends().stdout.startswith("(60, 200, 3)")
