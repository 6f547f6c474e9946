//! Pictures of saved baselines, with no scripts and no outside files.

use crate::baseline::Baseline;
use crate::targets::Target;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const STYLE: &str = "body{font:14px system-ui,sans-serif;margin:2em;color:#222}td,th{padding:2px 12px 2px 0;text-align:left}\
    figure{display:inline-block;margin:0 14px 14px 0}svg{background:#f4f4f2;display:block}text{font-size:11px}\
    polyline{fill:none;stroke:#26a;stroke-width:2}circle{fill:#26a}.missed{fill:#c22}line{stroke:#888;stroke-dasharray:4}";

/// An HTML page for named baselines, oldest first: a small chart for each figure, by crate.
pub fn page(baselines: &[(String, Baseline)]) -> String {
    let mut html = format!("<!doctype html><meta charset=utf-8><title>Sinew benchmarks</title><style>{STYLE}</style>");
    html += "<h1>Sinew benchmarks</h1><p>Oldest on the left. A dashed line is the target, and a red point misses it.";
    html += "<table><tr><th>Baseline<th>Commit<th>Processor<th>Compiler";
    for (name, Baseline { commit, cpu, compiler, .. }) in baselines {
        html += "<tr>";
        html.extend([name, commit, cpu, compiler].map(|cell| format!("<td>{}", escaped(cell))));
    }
    html += "</table>";
    let mut crates = BTreeMap::<&str, BTreeSet<&str>>::new();
    for id in baselines.iter().flat_map(|(_, baseline)| baseline.metrics.keys()) {
        crates.entry(id.split('.').next().unwrap_or_default()).or_default().insert(id);
    }
    for (name, ids) in crates {
        html += &format!("<h2>{}</h2>", escaped(name));
        html.extend(ids.into_iter().map(|id| figure(id, baselines)));
    }
    html
}

fn figure(id: &str, baselines: &[(String, Baseline)]) -> String {
    let points: Vec<_> =
        (0..).zip(baselines).filter_map(|(i, (name, b))| Some((f64::from(i), name, b.metrics.get(id)?))).collect();
    let target = Target::of(id);
    let bound = target.map(|(Target::AtLeast(bound) | Target::AtMost(bound))| bound);
    let top = points.iter().map(|point| point.2.value).chain(bound).fold(1e-9, f64::max);
    let (x, y) = (|i: f64| 10.0 + 260.0 * (i + 0.5) / baselines.len() as f64, |value: f64| 100.0 - 75.0 * value / top);
    let mut svg = format!("<figure><figcaption>{}</figcaption><svg width=280 height=110>", escaped(id));
    svg.extend(bound.map(|bound| format!("<line x1=0 x2=280 y1={0:.1} y2={0:.1} />", y(bound))));
    let line: Vec<String> =
        points.iter().map(|(i, _, metric)| format!("{:.1},{:.1}", x(*i), y(metric.value))).collect();
    svg += &format!("<polyline points='{}'/>", line.join(" "));
    let mut label = String::new();
    for (i, name, metric) in points {
        let class = if target.is_some_and(|target| !target.is_met(metric.value)) { "missed" } else { "met" };
        label = escaped(&format!("{name}: {} {}", rounded(metric.value), metric.unit));
        let _ = write!(
            svg,
            "<circle class={class} r=4 cx={:.1} cy={:.1}><title>{label}</title></circle>",
            x(i),
            y(metric.value)
        );
    }
    svg + &format!("<text x=6 y=14>{label}</text></svg></figure>")
}

/// One baseline's ratios to the peers at default settings, as an SVG picture: a bar for each on a logarithmic scale, and
/// a mark at its target.
pub fn speedups(baseline: &Baseline) -> String {
    let rows: Vec<_> = baseline
        .metrics
        .iter()
        .filter_map(|(id, metric)| Some((id.strip_suffix(".speedup")?, id, metric.value)))
        .filter(|(name, ..)| !name.contains(".substeps_"))
        .collect();
    let (x, height) = (|ratio: f64| 290.0 + 120.0 * ratio.clamp(0.3, 1000.0).log10(), 50 + 24 * rows.len());
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='{height}' font-family='sans-serif' font-size='13'>\
         <rect width='720' height='{height}' fill='#fff'/>\
         <text x='10' y='20'>The peer's time over ours, on a log scale. A black mark is the target, and a red bar misses it.</text>\n"
    );
    for ((name, id, ratio), y) in rows.into_iter().zip((38..).step_by(24)) {
        let target = Target::of(id);
        let fill = if target.is_some_and(|target| !target.is_met(ratio)) { "#c22" } else { "#26a" };
        let (left, right) = (x(ratio.min(1.0)), x(ratio.max(1.0)));
        let _ = write!(svg, "<text x='10' y='{}'>{}</text>", y + 13, escaped(name));
        let _ = write!(svg, "<rect x='{left:.1}' y='{y}' width='{:.1}' height='16' fill='{fill}'/>", right - left);
        svg.extend(target.map(|(Target::AtLeast(bound) | Target::AtMost(bound))| {
            format!("<rect x='{:.1}' y='{}' width='2' height='22'/>", x(bound) - 1.0, y - 3)
        }));
        let _ = writeln!(svg, "<text x='710' y='{}' text-anchor='end'>{ratio:.2}×</text>", y + 13);
    }
    svg + "</svg>\n"
}

/// A figure to four significant digits, or whole.
pub fn rounded(value: f64) -> String {
    let digits = if value.fract() == 0.0 { 0.0 } else { (3.0 - value.abs().log10()).clamp(0.0, 8.0).ceil() };
    format!("{value:.*}", digits as usize)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
