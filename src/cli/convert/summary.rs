//! What every conversion ends with: how the input was understood, and what was left out.

use std::path::Path;

use crate::cli::console;
use crate::import::{Report, STANDARD_INPUT};
use crate::inspect::Summary;
use crate::model::Header;
use crate::model::text::{counted, some_of};

pub struct Conversion<'a> {
    pub inputs: Vec<&'a Path>,
    pub report: Report,
    pub header: Header,
    pub summary: Summary,
    /// Words on the output, if one is named.
    pub written: Option<String>,
    pub keeps_messages: bool,
}

impl Conversion<'_> {
    /// Gives the reader's warnings, and returns the table.
    pub fn describe(&self) -> String {
        self.report.warnings.iter().for_each(console::warn);
        let losses = self.report.skipped.iter().filter(|(reason, _)| reason.is_loss());
        let lost: u64 = losses.map(|(_, skipped)| skipped.count).sum();
        if lost > 0 {
            console::warn(format!("skipped {} that may have held a pose; the summary says why", counted(lost, "line")));
        }
        let line = |(heading, text): (&str, String)| format!("{heading:10}{}", text.replace('\n', "\n          "));
        self.rows().into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let Self { report, header, summary, .. } = self;
        let name =
            |path: &&Path| if *path == Path::new("-") { STANDARD_INPUT.into() } else { path.display().to_string() };
        let mut rows = vec![("input", some_of(self.inputs.iter().map(name))), ("format", report.formats.join(", "))];
        if header.objects.is_empty() {
            let channels =
                format!("{} of {}, type {:?}", header.channel_count, header.format.name(), header.stream_type);
            rows.push(("channels", channels));
        } else {
            let axes = some_of(report.axes.iter().map(ToString::to_string));
            rows.push(("frame", if axes.is_empty() { "stream (m)".into() } else { axes }));
            let names = header.objects.iter().map(|object| format!("{} ({})", object.name, object.entity_type));
            rows.push(("objects", format!("{}: {}", header.objects.len(), some_of(names))));
        }
        rows.push(("rate", console::rate(header.rate_hz)));
        rows.push(("duration", format!("{:.3} s, {}", summary.duration_s(), counted(summary.extent.frames, "frame"))));
        if let Some([low, high]) = summary.bounds() {
            let [x, y, z] = [0, 1, 2].map(|axis| format!("{:.3} to {:.3}", low[axis], high[axis]));
            rows.push(("extent", format!("right {x} m, up {y} m, forward {z} m")));
            let fastest =
                |(speed, index): (f64, usize)| format!("at most {speed:.3} m/s ({})", header.objects[index].name);
            rows.push(("speed", summary.greatest_speed().map_or("nothing moves".into(), fastest)));
        }
        rows.push(("source id", header.source_id.clone()));
        if summary.messages > 0 {
            let fate = if self.keeps_messages { "" } else { ", which only .ptape and JSON Lines keep" };
            rows.push(("messages", format!("{} of robots{fate}", summary.messages)));
        }
        rows.extend(report.details.iter().cloned());
        rows.extend(report.skipped_lines(|_| true).map(|line| ("skipped", line)));
        rows.extend(self.written.clone().map(|written| ("output", written)));
        rows
    }
}
