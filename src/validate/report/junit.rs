//! The report for CI dashboards: one test case per rule.

use super::Report;
use crate::model::text::printable;
use crate::validate::FAMILIES;

/// XML 1.0 has no way at all to write control characters or these two.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

pub fn render(report: &Report, strict: bool) -> String {
    let Report { input, remarks, .. } = report;
    let (mut cases, mut tests, mut failures, mut skipped) = (String::new(), 0, 0, 0);
    for rule in FAMILIES.iter().flat_map(|(_, rules)| *rules) {
        let body = if let Some(finding) = report.findings.iter().find(|finding| finding.rule.name == rule.name) {
            let (severity, message) = (rule.severity.name(), escaped(&finding.message));
            let (demand, fix) = (escaped(rule.demand), escaped(rule.fix));
            let detail = format!("{severity}: {message}\ncount: {}\nrule: {demand}\nfix: {fix}", finding.count);
            if finding.fails(strict) {
                failures += 1;
                format!("<failure type=\"{severity}\" message=\"{message}\">{detail}</failure>")
            } else {
                format!("<system-out>{detail}</system-out>")
            }
        } else if let Some(excuse) = report.excuse(rule) {
            skipped += 1;
            format!("<skipped message=\"not judged: {}\"/>", escaped(excuse))
        } else {
            String::new()
        };
        tests += 1;
        let class = format!("transforms.section-{}", rule.section.replace('.', "-"));
        cases += &format!("    <testcase classname=\"{class}\" name=\"{}\">{body}</testcase>\n", rule.name);
    }
    let hints = report.hints.iter().map(|hint| format!("hint: {}\n", hint.message));
    let notes: String = hints.chain(remarks.iter().map(|remark| format!("remark: {remark}\n"))).collect();
    let counts = format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\"");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"posetape validate\" {counts}>\n  \
         <testsuite name=\"{}\" {counts}>\n{cases}    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n",
        escaped(input),
        escaped(&notes),
    )
}
