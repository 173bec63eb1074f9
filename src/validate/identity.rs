//! Section 4: the fields of `<info>` outside the desc.

use super::finding::{Findings, Quoted, field_is, found, rules};
use crate::model::ChannelFormat;
use crate::model::text::counted;
use crate::spec::STREAM_TYPE;
use crate::spec::xml::Element;

rules! {
    TYPE = "stream-type", Error, "4", Info, [Identity],
        "The stream's `type` is exactly `Transforms`.",
        "Create the stream with the type `Transforms`, in that letter case: the receiver finds it by nothing else.";
    FORMAT = "channel-format", Error, "4", Info, [Identity],
        "`channel_format` is `float32`.",
        "Create the stream with `cf_float32` and push 32-bit floats.";
    CHANNEL_COUNT = "channel-count", Error, "4", Info, [Identity],
        "`channel_count` is 10 times the number of objects.",
        "Create the stream with 10 channels for each object.";
    SOURCE_ID = "source-id", Error, "4", Info, [SourceId],
        "`source_id` is not empty.",
        "Give the stream an id that stays the same over restarts and changes with the structure.";
    RATE = "rate-invalid", Error, "4", Info, [Rate],
        "`nominal_srate` is a number, 0 or above.",
        "Declare the real rate in Hz, written like 59.94, or 0 if it varies.";
}

/// `objects` is 0 if the desc does not tell. Counting `unlisted` ones is no second mistake.
pub fn check(info: &Element<'_>, objects: usize, unlisted: usize, findings: &mut Findings) {
    let mut demand = |rule, field: &str, is_right: &dyn Fn(&str) -> bool, expected: &dyn std::fmt::Display| {
        let value = info.child_text(field);
        if !value.is_some_and(is_right) {
            findings.add(rule, || found(field_is(field, value), expected));
        }
    };
    let float32 = ChannelFormat::Float32.name();
    demand(&TYPE, "type", &|text| text == STREAM_TYPE, &Quoted(STREAM_TYPE));
    demand(&FORMAT, "channel_format", &|text| text.trim() == float32, &Quoted(float32));
    let fits = |count: usize| match objects {
        0 => count > 0 && count.is_multiple_of(10),
        _ => count == objects * 10 || count == (objects + unlisted) * 10,
    };
    let expected = match objects {
        0 => "10 for each object".into(),
        _ => format!("{} for {}", objects * 10, counted(objects, "object")),
    };
    demand(&CHANNEL_COUNT, "channel_count", &|text| text.trim().parse().is_ok_and(fits), &expected);
    demand(&SOURCE_ID, "source_id", &|text| !text.trim().is_empty(), &"a unique string");
    let is_rate = |text: &str| text.trim().parse().is_ok_and(|rate_hz| (0.0..f64::INFINITY).contains(&rate_hz));
    demand(&RATE, "nominal_srate", &is_rate, &"a rate in Hz");
}
