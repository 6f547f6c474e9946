//! `sinew-benches report`: measures the crates and prints each figure beside its target.

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser};
use sinew_benches::targets::Target;
use sinew_benches::{Options, Report, metrics};
use std::collections::BTreeMap;
use std::process::ExitCode;

/// Benchmarks and quality figures for the Sinew crates.
#[derive(Parser)]
enum Command {
    /// Measure the crates and print each figure beside its target
    Report(ReportArgs),
}

#[derive(Args)]
struct ReportArgs {
    /// Only this crate; may be repeated
    #[arg(long = "crate", value_name = "NAME", value_parser = PossibleValuesParser::new(metrics::CRATES.iter().map(|c| c.0)))]
    crates: Vec<String>,
    /// Build the peers and time them in turns with ours
    #[arg(long)]
    peers: bool,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Take no timings, and exit with 1 if an accuracy target is missed
    #[arg(long, conflicts_with = "peers")]
    check_accuracy: bool,
}

fn main() -> ExitCode {
    let Command::Report(args) = Command::parse();
    if cfg!(debug_assertions) && !args.check_accuracy {
        eprintln!("warning: this is not a release build, so its timings mean nothing");
    }
    let mut report = Report::new(Options { timed: !args.check_accuracy, peers: args.peers });
    for (name, measure) in metrics::CRATES {
        if args.crates.is_empty() || args.crates.iter().any(|wanted| wanted == name) {
            eprintln!("measuring {name}");
            measure(&mut report);
        }
    }
    if args.json {
        let metrics: BTreeMap<_, _> = report.metrics().iter().cloned().collect();
        println!("{:#}", serde_json::json!({ "version": 1, "metrics": metrics }));
    } else {
        print_table(&report);
    }
    let missed = report.metrics().iter().any(|(id, m)| Target::of(id).is_some_and(|target| !target.is_met(m.value)));
    if args.check_accuracy && missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn print_table(report: &Report) {
    println!("{:<44} {:>12} {:<6} {:<10} verdict", "id", "value", "unit", "target");
    for (id, metric) in report.metrics() {
        let verdict = Target::of(id)
            .map(|target| format!("{target:<10} {}", if target.is_met(metric.value) { "met" } else { "MISSED" }));
        let digits =
            if metric.value.fract() == 0.0 { 0.0 } else { (3.0 - metric.value.abs().log10()).clamp(0.0, 8.0).ceil() };
        let line = format!(
            "{id:<44} {:>12.*} {:<6} {}",
            digits as usize,
            metric.value,
            metric.unit,
            verdict.unwrap_or_default()
        );
        println!("{}", line.trim_end());
    }
}
