//! What every conversion ends with: how the input was understood, and what was left out.

use std::path::Path;

use crate::cli::console;
use crate::import::{Report, STANDARD_INPUT};
use crate::inspect::Summary;
use crate::io::staged::output_name;
use crate::model::text::{counted, some_of};
use crate::model::{Header, rate_in_words};
use crate::session::write::Written;

type Rows = Vec<(&'static str, String)>;

/// `fate` ends the row of each output; without it there is none.
pub fn describe(inputs: &[&Path], report: &Report, written: &Written, fate: Option<&str>) -> String {
    let losses = report.skipped.iter().filter(|(reason, _)| reason.is_loss());
    let lost: u64 = losses.map(|(_, skipped)| skipped.count).sum();
    if lost > 0 {
        console::warn(format!("skipped {} that may have held a pose; the summary says why", counted(lost, "line")));
    }
    let name = |path: &&Path| if *path == Path::new("-") { STANDARD_INPUT.into() } else { path.display().to_string() };
    let mut rows = vec![("input", some_of(inputs.iter().map(name))), ("format", report.formats.join(", "))];
    let main = if written.files.len() == 1 { written.main } else { None };
    if let Some(main) = main {
        rows.extend(stream_rows(report, &written.headers[main], &written.summaries[main]));
    }
    rows.extend(report.details.iter().cloned());
    rows.extend(report.skipped_lines(|_| true).map(|line| ("skipped", line)));
    rows.extend(written.left_out().into_iter().map(|what| ("left out", what)));
    for file in &written.files {
        let name = output_name(&file.path);
        rows.extend(
            fate.map(|fate| ("output", format!("{name}: {}, frame {}{fate}", written.format.name(), written.axes))),
        );
        if main.is_none() || written.headers.len() > 1 {
            let line = |(header, &(frames, duration_s)): (&Header, &(u64, f64))| {
                format!("{}: {}, {duration_s:.3} s", header.describe(), counted(frames, "frame"))
            };
            rows.push(("streams", written.headers.iter().zip(&file.sizes).map(line).collect::<Vec<_>>().join("\n")));
        }
    }
    let line = |(heading, text): (&str, String)| format!("{heading:10}{}", text.replace('\n', "\n          "));
    rows.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn stream_rows(report: &Report, header: &Header, summary: &Summary) -> Rows {
    let mut rows = Vec::new();
    if header.objects.is_empty() {
        rows.push((
            "channels",
            format!("{} of {}, type {:?}", header.channel_count, header.format.name(), header.stream_type),
        ));
    } else {
        rows.push(("frame", some_of(report.axes.iter().map(ToString::to_string))));
        let names = header.objects.iter().map(|object| format!("{} ({})", object.name, object.entity_type));
        rows.push(("objects", format!("{}: {}", header.objects.len(), some_of(names))));
    }
    rows.push(("rate", rate_in_words(header.rate_hz)));
    rows.push(("duration", format!("{:.3} s, {}", summary.duration_s(), counted(summary.extent.frames, "frame"))));
    if let Some([low, high]) = summary.bounds() {
        let [x, y, z] = [0, 1, 2].map(|axis| format!("{:.3} to {:.3}", low[axis], high[axis]));
        rows.push(("extent", format!("right {x} m, up {y} m, forward {z} m")));
        let fastest = |(speed, index): (f64, usize)| format!("at most {speed:.3} m/s ({})", header.objects[index].name);
        rows.push(("speed", summary.greatest_speed().map_or("nothing moves".into(), fastest)));
    }
    rows.push(("source id", header.source_id.clone()));
    if summary.messages > 0 {
        rows.push(("messages", format!("{} of robots", summary.messages)));
    }
    rows
}
