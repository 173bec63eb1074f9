"""Drives posetape's simulated robots. `posetape.gym` and `posetape.cluster` need their extras."""

from ._binary import Match
from ._link import Link, LinkError
from ._packet import Packet
from ._robot import Robot, connect

__all__ = ["Link", "LinkError", "Match", "Packet", "Robot", "connect"]
