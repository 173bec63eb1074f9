"""Drives posetape's simulated robots. `posetape.gym` and `posetape.cluster` need their extras."""

from ._link import Link, LinkError
from ._match import Match
from ._packet import Packet
from ._robot import Robot, connect

__all__ = ["Link", "LinkError", "Match", "Packet", "Robot", "connect"]
