//! What every conversion ends with: how the input was understood, and what was left out.

use std::path::Path;

use crate::cli::console;
use crate::cli::info::duration_s;
use crate::formats::Format;
use crate::formats::text::{Report, STANDARD_INPUT, some_of};
use crate::model::text::counted;
use crate::model::{Event, Extent, Header, Result, Values};

pub struct Summary {
    pub extent: Extent,
    inputs: String,
    report: Report,
    header: Header,
    messages: u64,
    /// Samples with a value that is not finite.
    unsound: u64,
    format: Format,
    /// Samples whose times the format cannot hold.
    mistimed: u64,
    /// The first finite time, and the latest of glTF's 32-bit ones, which count from it.
    keys_s: Option<(f64, f32)>,
}

impl Summary {
    pub fn new(inputs: &[&Path], report: Report, header: Header, format: Format) -> Self {
        let name =
            |path: &&Path| if *path == Path::new("-") { STANDARD_INPUT.into() } else { path.display().to_string() };
        Self {
            extent: Extent::default(),
            inputs: some_of(inputs.iter().map(name)),
            report,
            header,
            messages: 0,
            unsound: 0,
            format,
            mistimed: 0,
            keys_s: None,
        }
    }

    pub fn count(&mut self, event: Event<'_>) {
        match event {
            Event::Sample(sample) => {
                self.extent.include(sample.time_s);
                self.mistimed += u64::from(!self.holds_time(sample.time_s));
                if let Values::Float32(values) = sample.values {
                    self.unsound += u64::from(values.iter().fold(false, |any, value| any | !value.is_finite()));
                }
            }
            Event::Message(_) => self.messages += 1,
            _ => {}
        }
    }

    fn holds_time(&mut self, time_s: f64) -> bool {
        match self.format {
            Format::Gltf if time_s.is_finite() => {
                let (first_s, latest_s) = self.keys_s.get_or_insert((time_s, f32::NEG_INFINITY));
                let key_s = (time_s - *first_s) as f32;
                key_s.is_finite() && key_s > std::mem::replace(latest_s, latest_s.max(key_s))
            }
            Format::Gltf | Format::Mcap => time_s.is_finite(),
            _ => true,
        }
    }

    /// On standard error if standard output `is_taken` by the data.
    pub fn print(self, written: Option<String>, is_taken: bool) -> Result<()> {
        let format = self.format;
        self.report.warnings.iter().for_each(console::warn);
        let lost: u64 =
            self.report.skipped.iter().filter(|(reason, _)| reason.is_loss()).map(|(_, skipped)| skipped.count).sum();
        if lost > 0 {
            console::warn(format!("skipped {} that may have held a pose; the summary says why", counted(lost, "line")));
        }
        if self.unsound > 0 && !format.keeps_any_value() {
            let samples = counted(self.unsound, "sample");
            console::warn(format!(
                "{} cannot hold the poses that are not finite, in {samples}; they are left out",
                format.name()
            ));
        }
        if self.mistimed > 0 {
            let rule = if format == Format::Gltf { "finite and rise" } else { "finite" };
            let frames = counted(self.mistimed, "frame");
            console::warn(format!("{}'s times must be {rule}, which leaves out {frames}", format.name()));
        }
        let rows = self.rows(written).into_iter();
        let lines: Vec<_> =
            rows.map(|(heading, text)| format!("{heading:10}{}", text.replace('\n', "\n          "))).collect();
        if is_taken {
            console::note(lines.join("\n"));
            return Ok(());
        }
        console::say(lines.join("\n"))
    }

    fn rows(&self, written: Option<String>) -> Vec<(&'static str, String)> {
        let Self { report, header, extent, format, .. } = self;
        let mut rows = vec![("input", self.inputs.clone()), ("format", report.formats.join(", "))];
        if header.objects.is_empty() {
            rows.push((
                "channels",
                format!("{} of {}, type {:?}", header.channel_count, header.format.name(), header.stream_type),
            ));
        } else {
            let axes = some_of(report.axes.iter().map(ToString::to_string));
            rows.push(("frame", if axes.is_empty() { "stream (m)".into() } else { axes }));
            let names = header.objects.iter().map(|object| format!("{} ({})", object.name, object.entity_type));
            rows.push(("objects", format!("{}: {}", header.objects.len(), some_of(names))));
        }
        rows.push(("rate", console::rate(header.rate_hz)));
        rows.push(("duration", format!("{:.3} s, {}", duration_s(header, *extent), counted(extent.frames, "frame"))));
        rows.push(("source id", header.source_id.clone()));
        if self.messages > 0 {
            let is_kept = matches!(format, Format::Tape | Format::JsonLines) || written.is_none();
            let fate = if is_kept { "" } else { ", which only .ptape and JSON Lines keep" };
            rows.push(("messages", format!("{} of robots{fate}", self.messages)));
        }
        rows.extend(report.details.iter().cloned());
        rows.extend(report.skipped_lines(|_| true).map(|line| ("skipped", line)));
        rows.extend(written.map(|written| ("output", written)));
        rows
    }
}
