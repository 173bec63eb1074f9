"""An emitter and a receiver written with pylsl alone, from the specification."""

import xml.etree.ElementTree as ET

import numpy as np
import pylsl

COMPONENTS = ["PosX", "PosY", "PosZ", "RotX", "RotY", "RotZ", "RotW", "ScaleX", "ScaleY", "ScaleZ"]
UNITS = ["meters"] * 3 + ["quaternion"] * 4 + ["ratio"] * 3
AT_REST = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]


def fill(element, **fields):
    for field, value in fields.items():
        element.append_child_value(field, str(value))


def transforms_info(name, objects=2, rate=60.0, source_id=None, channel_format="float32"):
    """The header of a conforming stream, to which a test may add."""
    info = pylsl.StreamInfo(name, "Transforms", objects * 10, rate, channel_format, source_id or f"{name}-id")
    desc = info.desc()
    fill(desc, coordinate_system="unity_left_handed_y_up", quaternion_order="xyzw", position_unit="meters")
    fill(desc, object_count=objects)
    directory, channels = desc.append_child("objects"), desc.append_child("channels")
    for index in range(objects):
        own = f"Enemy_{index:02}"
        fill(directory.append_child("object"), id=index, name=own, entity_type="Enemy")
        for component, unit in zip(COMPONENTS, UNITS, strict=True):
            channel = channels.append_child("channel")
            fill(channel, label=f"{own}_{component}", unit=unit, type=component, object=own, entity_type="Enemy")
    return info


def open_inlet(name, **options):
    """Finds a stream by name, without subscribing yet."""
    found = pylsl.resolve_byprop("name", name, timeout=40)
    assert found, f"no stream named {name}"
    return pylsl.StreamInlet(found[0], **options)


def pull(inlet, count, dtype=np.float32):
    """Exactly `count` samples, with their bits untouched, and their timestamps."""
    values = np.empty((count, inlet.channel_count), dtype)
    times = []
    idle_s = 0.0
    while len(times) < count:
        rest = values[len(times) :]
        _, stamps = inlet.pull_chunk(timeout=0.1, max_samples=len(rest), dest_obj=rest)
        idle_s = 0.0 if len(stamps) else idle_s + 0.1
        assert idle_s < 20, f"only {len(times)} of {count} samples came"
        times.extend(stamps)
    return values, np.array(times)


def desc_of(xml):
    """The desc of an `<info>` document, whatever its indentation."""
    return ET.canonicalize(ET.tostring(ET.fromstring(xml).find("desc")), strip_text=True)
