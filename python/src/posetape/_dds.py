"""Carries the bytes of ROS 2 messages over Eclipse Cyclone DDS. The extension module makes and reads them."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.sax.saxutils import quoteattr

from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import make_idl_struct, types
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from cyclonedds.util import duration

from ._errors import InputError

Endpoint = tuple[str, str, str, bool]
"""A topic's name, its type, that type's definition, and whether it is latched."""

_LAST_DOMAIN = 232
# ROS's default, and that of tf2.
_DEPTH, _TF_DEPTH = 10, 100
_PRIMITIVES = {"string": str, **{name: getattr(types, name) for name in ("int32", "uint32", "float32", "float64")}}


class Transport:
    """It joins the domain only when it is opened, so a wrong scenario makes no traffic."""

    def __init__(self) -> None:
        self.domain_id = _domain_id(os.environ)
        self._configuration = _configuration(os.environ)
        self._readers: dict[int, Any] = {}
        self._spares: dict[tuple[str, str], tuple[int, Endpoint]] = {}

    def open(self, published: Sequence[Endpoint], subscribed: Sequence[Endpoint]) -> None:
        self._domain = Domain(self.domain_id, self._configuration)
        self._participant = DomainParticipant(self.domain_id)
        self._publications = BuiltinDataReader(self._participant, BuiltinTopicDcpsPublication)
        self._writers = [self._join(DataWriter, endpoint) for endpoint in published]
        for index, endpoint in enumerate(subscribed):
            name, kind, _, _ = endpoint
            # ROS's tools refuse a topic of two types, so the second is taken only when somebody sends it.
            if any(name == earlier for earlier, *_ in subscribed[:index]):
                self._spares[f"rt{name}", _type_name(kind)] = index, endpoint
            else:
                self._readers[index] = self._join(DataReader, endpoint)

    def _join(self, role: Any, endpoint: Endpoint) -> Any:
        name, kind, definition, is_latched = endpoint
        qos = Qos(
            Policy.Reliability.Reliable(duration(milliseconds=100)),
            Policy.Durability.TransientLocal if is_latched else Policy.Durability.Volatile,
            Policy.History.KeepLast(_TF_DEPTH if name == "/tf" else _DEPTH),
            Policy.DataRepresentation(use_cdrv0_representation=True),
        )
        return role(self._participant, Topic(self._participant, f"rt{name}", _opaque_type(kind, definition)), qos)

    def publish(self, messages: Sequence[tuple[int, bytes]]) -> None:
        for index, data in messages:
            writer = self._writers[index]
            writer.write(writer.data_type(data))

    def take(self) -> list[tuple[int, bytes]]:
        for found in self._publications.take(_TF_DEPTH):
            if spare := self._spares.pop((found.topic_name, found.type_name), None):
                self._readers[spare[0]] = self._join(DataReader, spare[1])
        taken = [(index, sample) for index, reader in self._readers.items() for sample in reader.take(_DEPTH)]
        return [(index, sample.cdr) for index, sample in taken if sample.sample_info.valid_data]

    def flush(self) -> None:
        """Gives the last messages a moment to arrive."""
        for writer in self._writers:
            if not writer.wait_for_acks(duration(seconds=1)):
                break


def _type_name(kind: str) -> str:
    package, *_, name = kind.split("/")
    return f"{package}::msg::dds_::{name}_"


def _opaque_type(kind: str, definition: str) -> Any:
    """A type whose samples are bytes. Cyclone DDS takes none that does not describe its fields."""
    first, *inner = re.split(r"=+\nMSG: (\S+)\n", definition)
    fields = {kind: first, **dict(zip(inner[::2], inner[1::2], strict=True))}

    def described(spelling: str) -> Any:
        name, bracket, length = spelling.rstrip("]").partition("[")
        if bracket:
            containers: Any = types
            return containers.array[described(name), int(length)] if length else containers.sequence[described(name)]
        if name in _PRIMITIVES:
            return _PRIMITIVES[name]
        members = {words[1]: described(words[0]) for words in map(str.split, fields[name].splitlines())}
        return make_idl_struct(name.rpartition("/")[2], _type_name(name), members)

    opaque = described(kind)
    opaque.__init__ = lambda self, cdr: setattr(self, "cdr", cdr)
    opaque.serialize = lambda self, **_: self.cdr
    opaque.deserialize = opaque.deserialize_key = classmethod(lambda cls, cdr, **_: cls(cdr))
    return opaque


def _domain_id(environment: Mapping[str, str]) -> int:
    text = environment.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not text.isdecimal() or int(text) > _LAST_DOMAIN:
        raise InputError(f"ROS_DOMAIN_ID is {text!r}: expected a whole number from 0 to {_LAST_DOMAIN}")
    return int(text)


def _configuration(environment: Mapping[str, str]) -> str:
    """ROS's settings of discovery, then the user's own for Cyclone DDS."""
    reach = environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") or "SUBNET"
    peers = [peer.strip() for peer in environment.get("ROS_STATIC_PEERS", "").split(";") if peer.strip()]
    localhost_only = environment.get("ROS_LOCALHOST_ONLY") or "0"
    if localhost_only not in ("0", "1"):
        raise InputError(f"ROS_LOCALHOST_ONLY is {localhost_only!r}: expected 0 or 1")
    if localhost_only == "1":
        reach, peers = "LOCALHOST", []
    if reach not in ("SUBNET", "LOCALHOST", "SYSTEM_DEFAULT"):
        cause = "no node could find the robot" if reach == "OFF" else "that is no range"
        raise InputError(
            f"ROS_AUTOMATIC_DISCOVERY_RANGE is {reach!r}, so {cause}\n  help: set it to LOCALHOST or SUBNET"
        )
    # ROS matches types by their names. This is Fast DDS, whose descriptions Cyclone DDS would try to fetch.
    parts = ["<Compatibility><IgnoreTypeInformation>1.15</IgnoreTypeInformation></Compatibility>"]
    if reach == "LOCALHOST":
        loopback = "" if peers else '<Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
        parts.append(f"<General>{loopback}<AllowMulticast>false</AllowMulticast></General>")
    if reach != "SYSTEM_DEFAULT":
        # A node that announces itself only by multicast is found by calling each index's port, again and again.
        listed = "".join(f'<Peer address={quoteattr(peer)} PruneDelay="inf"/>' for peer in ["127.0.0.1", *peers])
        indices = "<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>119</MaxAutoParticipantIndex>"
        parts.append(f"<Discovery>{indices}<SPDPInterval>1s</SPDPInterval><Peers>{listed}</Peers></Discovery>")
    ours = f"<CycloneDDS><Domain>{''.join(parts)}</Domain></CycloneDDS>"
    return ",".join(filter(None, [ours, environment.get("CYCLONEDDS_URI")]))
