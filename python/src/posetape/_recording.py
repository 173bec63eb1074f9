"""A Transforms stream as arrays, with the streams that were recorded beside it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError
from ._options import StrPath, WriteOptions, writing
from ._readings import Readings, readings_of
from ._stream import Names, Parts, Stream

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Floats = NDArray[np.float32]
_Marker = tuple[float, str]
_POSITION, _ROTATION, _SCALE = slice(0, 3), slice(3, 7), slice(7, 10)


class _Poses(ABC):
    """Assigning to an array writes into it."""

    @abstractmethod
    def _transforms(self) -> _Floats:
        """Its last axis has an object's ten values."""

    @property
    def positions(self) -> _Floats:
        """In metres: (F, N, 3), or (F, 3) for one object."""
        return self._transforms()[..., _POSITION]

    @positions.setter
    def positions(self, positions: _Floats) -> None:
        self.positions[...] = positions

    @property
    def rotations(self) -> _Floats:
        """Quaternions as x, y, z, w, just as they were sent: (F, N, 4), or (F, 4)."""
        return self._transforms()[..., _ROTATION]

    @rotations.setter
    def rotations(self, rotations: _Floats) -> None:
        self.rotations[...] = rotations

    @property
    def scales(self) -> _Floats:
        """(F, N, 3), or (F, 3)."""
        return self._transforms()[..., _SCALE]

    @scales.setter
    def scales(self, scales: _Floats) -> None:
        self.scales[...] = scales

    @property
    def valid(self) -> NDArray[np.bool_]:
        """Whether each pose was measured: (F, N), or (F,). A missing one is NaN in the arrays."""
        valid = np.asarray(~np.isnan(self._transforms()).any(axis=-1))
        valid.flags.writeable = False
        return valid


class Track(_Poses):
    """One object of a recording. Its arrays are the recording's."""

    def __init__(self, name: str, entity_type: str, times: NDArray[np.float64], transforms: _Floats) -> None:
        self._name, self._entity_type, self._times, self._values = name, entity_type, times, transforms

    @property
    def name(self) -> str:
        """The object's name."""
        return self._name

    @property
    def entity_type(self) -> str:
        """Its entity type."""
        return self._entity_type

    @property
    def times(self) -> NDArray[np.float64]:
        """The recording's times, (F,)."""
        return self._times

    @times.setter
    def times(self, times: NDArray[np.float64]) -> None:
        self._times[...] = times

    def _transforms(self) -> _Floats:
        return self._values

    def __repr__(self) -> str:
        return f"<Track {self.name!r}: {len(self.times)} frames>"


class Recording(Stream, _Poses):
    """F frames of N objects, in the stream's frame: metres, left-handed, X right, Y up, Z forward.

    `posetape.load` and `posetape.simulate` return one. From your own arrays, which are copied:

    - `times` is (F,) in seconds, `positions` (F, N, 3), `rotations` (F, N, 4) as x, y, z, w, and
      `scales` (F, N, 3). For one object the middle axis may be left out.
    - Durations and dates become seconds, the dates since 1970. A pose that is masked or has a NaN is missing.
    - Without rotations or scales, the objects are unturned and of their native size.
    - `rate` is by default the one that the times keep, or 0 if they are uneven.
    - `markers` are pairs of a time and a text.

    Edits to its arrays and its `markers` show in its digest and in what it saves. Those of a stream that does not
    conform (of doubles, say, or with its channels in another order) are read-only: edit `data`.
    """

    _beside: Sequence[Stream] = ()
    # The list that `markers` gave out, and a copy of it from when it last agreed with the streams.
    _markers: list[_Marker] | None = None
    _markers_read: Sequence[_Marker] = ()
    _readings: tuple[_native.About, Readings] | None = None

    def __init__(
        self,
        times: ArrayLike,
        positions: ArrayLike,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        *,
        names: Iterable[str] | None = None,
        entity_types: Iterable[str] | None = None,
        rate: float | None = None,
        name: str | None = None,
        markers: Iterable[tuple[float, str]] = (),
    ) -> None:
        times = _seconds(times)
        if times.ndim != 1:
            raise InputError(f"times has the shape {times.shape}; expected (F,)")
        count = np.shape(positions)[1] if np.ndim(positions) == 3 else 1
        values = np.empty((len(times), count, 10), np.float32)
        values[...] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]
        _fill("positions", values[..., _POSITION], positions)
        _fill("rotations", values[..., _ROTATION], rotations)
        _fill("scales", values[..., _SCALE], scales)
        values[np.isnan(values).any(axis=-1)] = np.nan
        names = _listed("names", names, [f"Object_{index:02}" for index in range(count)])
        entity_types = _listed("entity_types", entity_types, ["Neutral"] * count)
        about = _native.About.transforms(
            name, list(zip(names, entity_types, strict=True)), rate, times, values.reshape(-1)
        )
        self._parts = (about, times, values.reshape(-1))
        self.markers = markers

    @property
    def times(self) -> NDArray[np.float64]:
        """In seconds, (F,). Read-only beside markers, other streams or robot messages: `shift` moves them all."""
        times = self._parts[1]
        if self._beside or self._markers or self._has_messages:
            times = times.view()
            times.flags.writeable = False
        return times

    @times.setter
    def times(self, times: NDArray[np.float64]) -> None:
        if not self.times.flags.writeable:
            raise InputError(
                "new times would leave the markers and other streams behind; shift(seconds) moves them all"
            )
        self.times[...] = _seconds(times)

    @cached_property
    def _has_messages(self) -> bool:
        return self._parts[0].has_messages

    def shift(self, seconds: float) -> None:
        """Adds to every time: the poses', the markers', the other streams' and the robot messages'."""
        for stream in (self, *self._others):
            about, times, values = stream._parts
            times += seconds
            stream._parts = (about.shifted(seconds), times, values)
        self._read_markers()

    @property
    def names(self) -> list[str]:
        """The N objects' names."""
        return Names(name for name, _ in self._parts[0].objects)

    @property
    def entity_types(self) -> list[str]:
        """Their entity types."""
        return Names(entity_type for _, entity_type in self._parts[0].objects)

    @property
    def assumed(self) -> tuple[str, ...]:
        """The usual frame and units that were taken, since neither its file nor an option gave them."""
        return tuple(self._parts[0].assumed)

    def _transforms(self) -> _Floats:
        values: _Floats = self._parts[2] if self._holds_transforms else self._bound
        return values.reshape(len(self.times), len(self._indices), 10)

    @cached_property
    def _holds_transforms(self) -> bool:
        return self._parts[0].holds_transforms()

    @cached_property
    def _bound(self) -> _Floats:
        values = _native.transforms(self._parts)
        values.flags.writeable = False
        return values

    @cached_property
    def _indices(self) -> dict[str, tuple[int, str]]:
        return {name: (index, entity_type) for index, (name, entity_type) in enumerate(self._parts[0].objects)}

    @property
    def markers(self) -> list[_Marker]:
        """The time and text of each marker of the other streams, in order. Edits to the list are kept."""
        if self._markers is None or self._markers == self._markers_read:
            return self._read_markers()
        return self._markers

    @markers.setter
    def markers(self, markers: Iterable[_Marker]) -> None:
        markers = list(markers)
        self.markers[:] = markers
        self._write_markers()

    def _read_markers(self) -> list[_Marker]:
        self._markers_read = _native.markers([stream._parts for stream in self._beside])
        self._markers = [] if self._markers is None else self._markers
        self._markers[:] = self._markers_read
        return self._markers

    def _write_markers(self) -> None:
        if self._markers is not None and self._markers != self._markers_read:
            markers = [(float(_seconds(time)), text) for time, text in self._markers]
            edited = _native.set_markers(self._parts[0], [stream._parts for stream in self._beside], markers)
            self._beside = [self._beside[own] if isinstance(own, int) else Stream._of(own) for own in edited]
            self._read_markers()

    @property
    def _others(self) -> Sequence[Stream]:
        self._write_markers()
        return self._beside

    @property
    def streams(self) -> Mapping[str, Stream]:
        """The file's other streams by name, on the clock of `times`. A second "EEG" is "EEG (2)"."""
        streams: dict[str, Stream] = {}
        for stream in self._others:
            key, number = stream.name, 1
            while key in streams:
                number += 1
                key = f"{stream.name} ({number})"
            streams[key] = stream
        return MappingProxyType(streams)

    @property
    def readings(self) -> Readings:
        """A match's sensor readings: `readings["blue"]["imu"]` maps "time" and each variable to an array."""
        about = self._parts[0]
        # `shift` gives it another.
        if self._readings is None or self._readings[0] is not about:
            self._readings = about, readings_of(about)
        return self._readings[1]

    def save(self, path: StrPath, **options: "Unpack[WriteOptions]") -> None:
        """Writes any format of `posetape convert`, chosen by the extension or by `format`.

        A file is replaced only with `force=True`, and only by a whole one. The other streams go along
        into a .ptape, an XDF or BIDS; any other format leaves them out, with a warning.
        """
        _native.save(self._all_parts(), path, writing("save", options))

    def _all_parts(self) -> list[Parts]:
        return [stream._parts for stream in (self, *self._others)]

    def __getitem__(self, name: str) -> Track:
        """The object with this name."""
        if name not in self._indices:
            raise KeyError(f"no object is named {name!r} among: {', '.join(self.names[:50])}")
        index, entity_type = self._indices[name]
        return Track(name, entity_type, self.times, self._transforms()[:, index])

    def __iter__(self) -> Iterator[str]:
        """The objects' names."""
        return iter(self._indices)

    def __repr__(self) -> str:
        size = f"{len(self.times)} frames x {len(self._indices)} at {self.rate:g} Hz"
        return f"<Recording {self.name!r}: {size}{''.join(f'; assumed {what}' for what in self.assumed)}>"


def recording_of(streams: Sequence[Parts]) -> Recording:
    """Of the streams that the extension module gives, the chosen one first."""
    recording = object.__new__(Recording)
    recording._parts = streams[0]
    recording._beside = [(Recording if parts[0].objects else Stream)._of(parts) for parts in streams[1:]]
    return recording


def _seconds(times: object) -> NDArray[np.float64]:
    """A copy. NumPy would count durations and dates in their own unit, whatever that is."""
    if np.ma.is_masked(times):
        raise InputError("a time is masked; leave its frame out, or mask its poses")
    given = np.asarray(times)
    first = given.flat[0] if given.dtype == object and given.size else None
    if isinstance(first, timedelta | datetime):
        method = "total_seconds" if isinstance(first, timedelta) else "timestamp"
        given = np.reshape([getattr(time, method)() for time in given.flat], given.shape)
    if given.dtype.kind == "M":
        given = given - np.datetime64(0, "s")
    return np.array(given / np.timedelta64(1, "s") if given.dtype.kind == "m" else given, np.float64)


def _fill(what: str, target: _Floats, given: ArrayLike | None) -> None:
    if given is None:
        return
    values = np.ma.asarray(given, np.float32).filled(np.nan)
    frames, count, width = target.shape
    if values.shape != target.shape and (count, values.shape) != (1, (frames, width)):
        raise InputError(f"{what} has the shape {values.shape}; expected {target.shape}")
    target[...] = values.reshape(target.shape)


def _listed(what: str, given: Iterable[str] | None, default: list[str]) -> list[str]:
    items = default if given is None else [given] if isinstance(given, str) else list(given)
    if len(items) != len(default):
        raise InputError(f"there are {len(items)} {what} for {len(default)} objects")
    return items
