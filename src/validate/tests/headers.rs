use proptest::prelude::*;

use super::{rules, seeded};
use crate::validate::checklist::Status;
use crate::validate::{Report, saved};

type Fields = Vec<(&'static str, String)>;

/// A header as lists of fields, written without the product's own writer.
struct Draft {
    info: Fields,
    globals: Fields,
    objects: Vec<Fields>,
    channels: Vec<Fields>,
}

impl Draft {
    fn new(count: usize) -> Self {
        let own = |fields: &[(&'static str, &str)]| fields.iter().map(|&(name, value)| (name, value.into())).collect();
        let mut draft = Self {
            info: own(&[
                ("type", "Transforms"),
                ("channel_count", &(count * 10).to_string()),
                ("nominal_srate", "60.00000000000000"),
                ("channel_format", "float32"),
                ("source_id", "id"),
            ]),
            globals: own(&[
                ("coordinate_system", "unity_left_handed_y_up"),
                ("quaternion_order", "xyzw"),
                ("position_unit", "meters"),
                ("object_count", &count.to_string()),
            ]),
            objects: Vec::new(),
            channels: Vec::new(),
        };
        for object in 0..count {
            let (name, entity) = (format!("Thing_{object}"), ["Enemy", "TeamMate", "Civil"][object % 3]);
            draft.objects.push(own(&[("id", &object.to_string()), ("name", &name), ("entity_type", entity)]));
            for (group, axes, unit) in
                [("Pos", "XYZ", "meters"), ("Rot", "XYZW", "quaternion"), ("Scale", "XYZ", "ratio")]
            {
                draft.channels.extend(axes.chars().map(|axis| {
                    let (kind, label) = (format!("{group}{axis}"), format!("{name}_{group}{axis}"));
                    own(&[
                        ("label", &label),
                        ("unit", unit),
                        ("type", &kind),
                        ("object", &name),
                        ("entity_type", entity),
                    ])
                }));
            }
        }
        draft
    }

    fn block(&mut self, object: usize) -> &mut [Fields] {
        &mut self.channels[object * 10..][..10]
    }

    /// Changes a name everywhere, as an emitter with a wrong list would.
    fn rename(&mut self, object: usize, name: &str) {
        set(&mut self.objects[object], "name", name);
        for channel in self.block(object) {
            let label = format!("{name}_{}", channel[2].1);
            set(channel, "object", name);
            set(channel, "label", &label);
        }
    }

    fn retype(&mut self, object: usize, entity: &str) {
        set(&mut self.objects[object], "entity_type", entity);
        self.block(object).iter_mut().for_each(|channel| set(channel, "entity_type", entity));
    }

    fn xml(&self) -> String {
        let flat = |fields: &Fields| {
            fields.iter().map(|(name, value)| format!("<{name}>{value}</{name}>\n")).collect::<String>()
        };
        let list = |tag, items: &[Fields]| {
            items.iter().map(|item| format!("<{tag}>{}</{tag}>", flat(item))).collect::<String>()
        };
        format!(
            "<info>{}<desc>{}<objects>{}</objects><channels>{}</channels></desc></info>",
            flat(&self.info),
            flat(&self.globals),
            list("object", &self.objects),
            list("channel", &self.channels)
        )
    }

    fn report(&self) -> Report {
        saved::judge(self.xml().as_bytes()).unwrap().report()
    }
}

fn set(fields: &mut Fields, name: &str, value: &str) {
    fields.iter_mut().find(|field| field.0 == name).unwrap().1 = value.into();
}

fn remove(fields: &mut Fields, name: &str) {
    fields.retain(|field| field.0 != name);
}

/// Where a mutation strikes: two different objects, and a channel of the first with a sibling.
#[derive(Debug, Clone, Copy)]
struct At {
    object: usize,
    other: usize,
    channel: usize,
    sibling: usize,
}

type Mutation = (&'static [&'static str], fn(&mut Draft, At));

const MUTATIONS: &[Mutation] = &[
    (&[], |d, at| d.channels[at.channel].reverse()),
    (&[], |d, at| d.objects[at.object].push(("note", " anything ".into()))),
    (&[], |d, at| d.rename(at.object, &format!("thing_{}", at.other))),
    (&[], |d, at| set(&mut d.objects[at.object], "name", &format!("<![CDATA[Th]]>&#105;ng<!-- -->_{}", at.object))),
    (&["stream-type"], |d, at| set(&mut d.info, "type", ["TRANSFORMS", "Transforms ", "Mocap"][at.channel % 3])),
    (&["channel-format"], |d, at| set(&mut d.info, "channel_format", ["int32", "string", "float"][at.channel % 3])),
    (&["channel-count"], |d, at| set(&mut d.info, "channel_count", &at.channel.to_string())),
    (&["source-id"], |d, _| remove(&mut d.info, "source_id")),
    (&["rate-invalid"], |d, at| set(&mut d.info, "nominal_srate", ["-1", "NaN", "59,94"][at.channel % 3])),
    (&["coordinate-system"], |d, _| set(&mut d.globals, "coordinate_system", "Unity_Left_Handed_Y_Up")),
    (&["quaternion-order"], |d, _| remove(&mut d.globals, "quaternion_order")),
    (&["position-unit"], |d, _| set(&mut d.globals, "position_unit", "metres")),
    (&["object-count"], |d, _| d.globals[3].1.push_str(".0")),
    (&["object-count"], |d, at| d.globals[3].1.insert(0, ['+', '0', '1'][at.channel % 3])),
    (&["objects-missing"], |d, _| d.objects.clear()),
    (&["object-id"], |d, at| set(&mut d.objects[at.object], "id", &at.other.to_string())),
    (&["object-id"], |d, at| remove(&mut d.objects[at.object], "id")),
    (&["object-name-empty"], |d, at| d.rename(at.object, "")),
    (&["object-name-empty"], |d, at| remove(&mut d.objects[at.object], "name")),
    (&["object-name-repeated"], |d, at| d.rename(at.object, &format!("Thing_{}", at.other))),
    (&["object-name-repeated"], |d, at| set(&mut d.objects[at.object], "name", &format!("Thing_{}", at.other))),
    (&["object-name-style"], |d, at| d.rename(at.object, ["Véhicule", "a.b", &"n".repeat(65)][at.channel % 3])),
    (&["entity-type-absent"], |d, at| remove(&mut d.objects[at.object], "entity_type")),
    (&["entity-type-case"], |d, at| d.retype(at.object, ["Teammate", "ENEMY", "civil"][at.channel % 3])),
    (&["entity-type-unlisted"], |d, at| d.retype(at.object, "Unknown")),
    (&["entity-type-empty"], |d, at| d.retype(at.object, "")),
    (&["channel-type"], |d, at| d.channels[at.channel][2].1.make_ascii_uppercase()),
    (&["channel-type"], |d, at| set(&mut d.channels[at.channel], "type", "Yaw")),
    (&["channel-type"], |d, _| d.channels.iter_mut().for_each(|channel| remove(channel, "type"))),
    (&["channel-unit"], |d, at| d.channels[at.channel][1].1.make_ascii_uppercase()),
    (&["channel-unit"], |d, at| remove(&mut d.channels[at.channel], "unit")),
    (&["channel-object"], |d, at| d.channels[at.channel][3].1.make_ascii_lowercase()),
    (&["channel-object"], |d, at| remove(&mut d.channels[at.channel], "object")),
    (&["channel-object"], |d, at| set(&mut d.objects[at.object], "name", "Renamed")),
    (&["channel-entity-type"], |d, at| set(&mut d.channels[at.channel], "entity_type", "Neutral")),
    (&["channel-entity-type"], |d, at| remove(&mut d.channels[at.channel], "entity_type")),
    (&["channel-label"], |d, at| d.channels[at.channel][0] = d.channels[at.sibling][0].clone()),
    (&["channel-label"], |d, at| remove(&mut d.channels[at.channel], "label")),
    (&["fallback-mode"], |d, _| d.channels.iter_mut().for_each(|channel| remove(channel, "object"))),
    (&["channel-list"], |d, at| drop(d.channels.remove(at.channel))),
    (&["channel-list"], |d, at| drop(d.channels.drain(at.object * 10..at.object * 10 + 10))),
    (&["channel-list"], |d, _| d.channels.clear()),
    (&["channel-repeated"], |d, at| d.channels[at.channel][2] = d.channels[at.sibling][2].clone()),
    (&["channel-repeated"], |d, at| d.channels[at.channel] = d.channels[at.sibling].clone()),
    (&["channel-repeated"], |d, at| d.channels.insert(at.channel, d.channels[at.channel].clone())),
    (&["channel-repeated"], |d, at| set(&mut d.channels[at.channel], "object", &format!("Thing_{}", at.other))),
    (&["channel-order"], |d, at| d.channels.swap(at.channel, at.sibling)),
    (&["channel-order"], |d, at| d.channels.swap(at.channel, at.other * 10 + at.channel % 10)),
    (&["channel-order"], |d, _| d.channels.chunks_mut(10).for_each(|block| block[3..7].rotate_right(1))),
    (&["channel-order"], |d, _| d.channels.sort_by_key(|channel| channel[2].1.clone())),
    (&["block-order"], |d, at| (0..10).for_each(|i| d.channels.swap(at.object * 10 + i, at.other * 10 + i))),
    (&["block-order"], |d, _| d.channels.rotate_left(10)),
    (&["white-space"], |d, at| d.channels[at.channel][at.other % 5].1.push('\t')),
    (&["white-space"], |d, at| d.objects[at.object][at.channel % 3].1.insert(0, '\u{a0}')),
    (&["white-space"], |d, at| d.globals[at.channel % 4].1.push('\n')),
    (&["white-space"], |d, at| d.rename(at.object, " Padded ")),
];

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn one_mistake_anywhere_is_one_finding(count in 2..7usize, picks in any::<[u8; 4]>()) {
        let [object, other, component, sibling] = picks.map(usize::from);
        let (object, component) = (object % count, component % 10);
        let at = At {
            object,
            other: (object + 1 + other % (count - 1)) % count,
            channel: object * 10 + component,
            sibling: object * 10 + (component + 1 + sibling % 9) % 10,
        };
        for (index, (expected, mutate)) in MUTATIONS.iter().enumerate() {
            let mut draft = Draft::new(count);
            mutate(&mut draft, at);
            let report = draft.report();
            prop_assert_eq!(&rules(&report), expected, "mutation {} at {:?}: {:#?}", index, at, report.findings);
        }
    }

    /// Two mistakes can undo each other, so the script, which is judged apart, is the witness.
    #[test]
    fn nothing_passes_that_the_script_refuses(steps in prop::collection::vec(any::<[u8; 3]>(), 1..6)) {
        let mut draft = Draft::new(3);
        for [kind, a, b] in steps.into_iter().map(|step| step.map(usize::from)) {
            let (a, b) = (a % draft.channels.len(), b % draft.channels.len());
            match kind % 8 {
                field @ 0..5 => draft.channels[a][field] = draft.channels[b][field].clone(),
                5 => draft.channels.swap(a, b),
                6 => drop(draft.channels.remove(a)),
                _ => draft.objects[a % 3][1] = draft.objects[b % 3][1].clone(),
            }
        }
        let report = draft.report();
        prop_assert!(report.checklist(false)[9].1 != Status::Failed || !report.is_ok(false));
    }
}

#[test]
fn a_finding_has_the_first_place_and_the_count() {
    let mut draft = Draft::new(3);
    [14, 25].into_iter().for_each(|index| set(&mut draft.channels[index], "unit", "deg"));
    let finding = &draft.report().findings[0];
    assert_eq!(finding.count, 2);
    assert_eq!(finding.message, r#"object "Thing_1", channel 14: <unit> is "deg"; expected "quaternion" for RotY"#);
}

#[test]
fn a_latin_1_byte_is_the_streams_unless_the_file_declares_it() {
    let mut draft = Draft::new(1);
    draft.globals.push(("note", "caf?".into()));
    let saved: Vec<u8> = draft.xml().bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect();
    assert_eq!(rules(&saved::judge(&saved).unwrap().report()), ["text-encoding"]);
    let declared = [&b"<?xml version='1.0' encoding='ISO-8859-1'?>"[..], &saved].concat();
    assert!(saved::judge(&declared).unwrap().report().is_ok(true));
}
