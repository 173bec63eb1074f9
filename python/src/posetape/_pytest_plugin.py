"""The `posetape_stream` fixture. pytest loads this in every run, so it imports little."""

import contextlib
import os
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import pytest

import posetape


@pytest.fixture
def posetape_stream() -> Iterator[Callable[..., "posetape.Player"]]:
    """Starts LSL streams that no other test can mistake for its own, and ends them with the test.

    `posetape_stream(source, **options)` returns a `posetape.Player`; resolve its `name` or `names`. A built-in
    scenario's name or a .json file goes to `posetape.emit`, with seed 0 by default, and any other file
    or a Recording to `posetape.replay`. The first sample waits for your receiver, unless `wait=False`.
    """
    with contextlib.ExitStack() as players:

        def start(source: "str | os.PathLike[str] | posetape.Stream" = "wander", **options: Any) -> "posetape.Player":
            unique = f"posetape-{uuid.uuid4().hex[:16]}"
            options = {"name": unique, "source_id": unique, "wait": True, **options}
            if isinstance(source, posetape.Stream) or not _is_scenario(source):
                options.setdefault("prefix", options["name"] or unique)
                return players.enter_context(posetape.replay(source, **options))
            options.setdefault("seed", (options.get("settings") or {}).get("seed", 0))
            return players.enter_context(posetape.emit(source, **options))

        yield start


def _is_scenario(source: "str | os.PathLike[str]") -> bool:
    extension = os.path.splitext(source)[1].lower()
    return extension == ".json" or (not extension and isinstance(source, str) and os.path.basename(source) == source)
