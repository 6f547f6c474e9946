//! `sinew-benches`: measures the crates, saves and compares baselines, and charts them.

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser};
use sinew_benches::baseline::{Baseline, write_whole};
use sinew_benches::chart::{self, rounded};
use sinew_benches::targets::Target;
use sinew_benches::{Metric, Options, Report, avx2, metrics};
use sinew_rig::files::printable;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::{Duration, Instant};

/// A crate that seems slower than the baseline is measured again, at least this often and for at least this long.
/// A busy spell on a shared machine can last a minute, but it passes; a regression stays.
const RETRIES: usize = 3;
const PATIENCE: Duration = Duration::from_secs(150);
/// A baseline has each timing's best of this many runs, because one that was taken in a busy moment would hide a regression.
const SAVED_RUNS: usize = 3;

/// Benchmarks and quality figures for the Sinew crates.
#[derive(Parser)]
enum Command {
    /// Measure the crates and print each figure beside its target
    Report {
        #[command(flatten)]
        scope: Scope,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Take no timings, and exit with 1 if an accuracy target is missed
        #[arg(long, conflicts_with = "peers")]
        check_accuracy: bool,
    },
    /// Measure the crates and save the figures as a baseline
    Save {
        #[command(flatten)]
        baseline: Named,
        #[command(flatten)]
        scope: Scope,
        /// Replace a baseline of this name
        #[arg(long)]
        force: bool,
    },
    /// Measure the crates that a baseline holds, and exit with 1 if any has got worse beyond the noise
    Compare {
        #[command(flatten)]
        baseline: Named,
        #[command(flatten)]
        scope: Scope,
    },
    /// Chart every saved baseline in one HTML page
    Chart {
        #[command(flatten)]
        store: Store,
        /// The page to write; a name that ends in .svg gets the newest baseline's ratios to the peers instead
        #[arg(short, long, value_name = "FILE.html")]
        output: PathBuf,
    },
}

#[derive(Args)]
struct Scope {
    /// Only this crate; may be repeated
    #[arg(long = "crate", value_name = "NAME", value_parser = PossibleValuesParser::new(metrics::CRATES.iter().map(|c| c.0)))]
    crates: Vec<String>,
    /// Build the peers and time them in turns with ours
    #[arg(long)]
    peers: bool,
}

#[derive(Args)]
struct Store {
    /// The folder of baselines; git ignores the default one
    #[arg(long, value_name = "FOLDER", default_value = ".baselines")]
    dir: PathBuf,
}

#[derive(Args)]
struct Named {
    /// The baseline's name
    #[arg(value_parser = plain_name)]
    name: String,
    #[command(flatten)]
    store: Store,
}

fn plain_name(name: &str) -> Result<String, &'static str> {
    let plain = !name.is_empty() && !name.contains(['/', '\\']);
    plain.then(|| name.to_owned()).ok_or("a name cannot be empty or hold a slash; use --dir for the folder")
}

impl Named {
    fn path(&self) -> PathBuf {
        self.store.dir.join(format!("{}.json", self.name))
    }
}

impl Scope {
    fn measure(&self, timed: bool, wanted: impl Fn(&str) -> bool) -> Vec<(String, Metric)> {
        if cfg!(debug_assertions) && timed {
            eprintln!("warning: this is not a release build, so its timings mean nothing");
        }
        let mut report = Report::new(Options { timed, peers: self.peers });
        for (name, measure) in metrics::CRATES {
            if wanted(name) && (self.crates.is_empty() || self.crates.iter().any(|asked| asked == name)) {
                eprintln!("measuring {name}");
                measure(&mut report);
            }
        }
        if self.crates.is_empty() && metrics::CRATES.iter().all(|(name, _)| wanted(name)) {
            let counts = report.metrics().iter().filter(|(id, _)| id.ends_with(".allocations"));
            let total: f64 = counts.map(|(_, metric)| metric.value).sum();
            report.add("all.tick.allocations", total, "count");
        }
        if self.peers && timed {
            avx2::add_ratios(&mut report);
        }
        report.metrics().to_vec()
    }
}

/// Measures these crates, or with none all, in a new process. Where its memory happens to lie can slow a whole process.
fn measure_afresh<'a>(crates: impl Iterator<Item = &'a str>) -> Result<Baseline, String> {
    #[derive(serde::Deserialize)]
    struct Printed {
        metrics: BTreeMap<String, serde_json::Value>,
    }
    let run = || -> Result<Printed, Box<dyn std::error::Error>> {
        let mut again = std::process::Command::new(std::env::current_exe()?);
        again.args(["report", "--json"]).args(crates.flat_map(|name| ["--crate", name]));
        Ok(serde_json::from_slice(&again.stderr(Stdio::inherit()).output()?.stdout)?)
    };
    let metrics = run().map_err(|error| format!("cannot measure again in a new process: {error}"))?.metrics;
    // A figure that is not finite is printed as null, and is left out.
    Ok(Baseline::new(metrics.into_iter().filter_map(|(id, metric)| Some((id, serde_json::from_value(metric).ok()?)))))
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {}", printable(error));
            ExitCode::FAILURE
        }
    }
}

/// Returns whether the checks that were asked for passed.
fn run(command: Command) -> Result<bool, String> {
    match command {
        Command::Report { scope, json, check_accuracy } => {
            let figures = scope.measure(!check_accuracy, |_| true);
            if json {
                let metrics: BTreeMap<_, _> = figures.iter().cloned().collect();
                println!("{:#}", serde_json::json!({ "version": 1, "metrics": metrics }));
            } else {
                print_table(&figures);
            }
            Ok(!check_accuracy || figures.iter().all(|(id, m)| Target::passes_check(id, m.value)))
        }
        Command::Save { baseline, scope, force } => {
            let path = baseline.path();
            if path.exists() && !force {
                return Err(format!("{} exists; pass --force to replace it", path.display()));
            }
            let mut best = Baseline::new(scope.measure(true, |_| true));
            for _ in 1..SAVED_RUNS {
                best.keep_best(measure_afresh(scope.crates.iter().map(String::as_str))?);
            }
            best.save(&path)?;
            println!("saved {}", path.display());
            Ok(true)
        }
        Command::Compare { baseline, scope } => compare(&Baseline::load(&baseline.path())?, &scope),
        Command::Chart { store, output } => {
            let baselines = Baseline::load_all(&store.dir)?;
            let Some((_, newest)) = baselines.last() else {
                return Err(format!("{} holds no baseline; `save` makes one", store.dir.display()));
            };
            let svg = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
            write_whole(&output, &if svg { chart::speedups(newest) } else { chart::page(&baselines) }).map(|()| true)
        }
    }
}

fn compare(old: &Baseline, scope: &Scope) -> Result<bool, String> {
    let is_of = |id: &str, name: &str| id.split('.').next() == Some(name);
    let mut now = Baseline::new(scope.measure(true, |name| old.metrics.keys().any(|id| is_of(id, name))));
    if (&old.cpu, &old.compiler) != (&now.cpu, &now.compiler) {
        eprintln!("warning: the baseline is from {} with {}", printable(&old.cpu), printable(&old.compiler));
    }
    let begun = Instant::now();
    for retry in 0.. {
        let slower: Vec<_> =
            old.changes(&now).into_iter().filter(|change| change.regressed && change.allowed.is_some()).collect();
        if slower.is_empty() || (retry >= RETRIES && begun.elapsed() > PATIENCE) {
            break;
        }
        now.keep_best(measure_afresh(slower.iter().filter_map(|change| change.id.split('.').next()))?);
    }
    let changes = old.changes(&now);
    if changes.is_empty() {
        return Err("the baseline holds no figure of the crates that were asked for".into());
    }
    println!("{:<44} {:>12} {:>12} {:>8} {:>8}", "id", "baseline", "now", "change", "allowed");
    for change in &changes {
        let [then, now] = change.values;
        let shares =
            change.allowed.map(|allowed| format!("{:>+7.1}% {:>7.1}%", (now / then - 1.0) * 100.0, allowed * 100.0));
        let verdict = if change.regressed { "REGRESSED" } else { "ok" };
        println!(
            "{:<44} {:>12} {:>12} {:>17} {verdict}",
            change.id,
            rounded(then),
            rounded(now),
            shares.unwrap_or_default()
        );
    }
    Ok(!changes.iter().any(|change| change.regressed))
}

fn print_table(figures: &[(String, Metric)]) {
    println!("{:<44} {:>12} {:<6} {:<10} verdict", "id", "value", "unit", "target");
    for (id, metric) in figures {
        let verdict =
            Target::of(id).map(|t| format!("{t:<10} {}", if t.is_met(metric.value) { "met" } else { "MISSED" }));
        let line = format!("{id:<44} {:>12} {:<6} {}", rounded(metric.value), metric.unit, verdict.unwrap_or_default());
        println!("{}", line.trim_end());
    }
}
