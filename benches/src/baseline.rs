//! Saved reports, and what has got worse since one.

use crate::Metric;
use crate::targets::Target;
use serde::{Deserialize, Serialize};
use sinew_rig::files;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The largest baseline that is read.
const MAX_BYTES: usize = 1 << 26;
/// A timing may grow by this share, on top of its measured noise, before it counts. Best times drift that much between runs.
const DRIFT: f64 = 0.1;
/// Noise counts up to this share, so that a busy machine cannot hide a real slow-down. Measuring again deals with more.
const MOST_NOISE: f64 = 0.05;
/// The ends of the ids that a race with parry gives, and of those that a battle gives.
const RACE_FIGURES: [&str; 3] = ["ns", "parry_ns", "speedup"];
const BATTLE_FIGURES: [&str; 2] = ["ns", "two_threads.ns"];

/// One saved report, as it stands in `NAME.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// Of the file's format.
    pub version: u32,
    /// Seconds since 1970.
    pub saved_at: u64,
    /// As `git describe` gives it.
    pub commit: String,
    /// The processor's model.
    pub cpu: String,
    /// As `rustc --version` gives it.
    pub compiler: String,
    /// Every figure by its id.
    pub metrics: BTreeMap<String, Metric>,
}

/// One figure then and now.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The figure's id.
    pub id: String,
    /// In the baseline, and now.
    pub values: [f64; 2],
    /// For a timing, the share by which it may grow.
    pub allowed: Option<f64>,
    /// Whether a timing grew beyond that, or another figure that met its target no longer does.
    pub regressed: bool,
}

impl Baseline {
    /// The newest format that this build reads.
    pub const VERSION: u32 = 1;

    /// Figures measured just now, on this machine.
    pub fn new(metrics: impl IntoIterator<Item = (String, Metric)>) -> Self {
        let ask = |program: &str, args: &[&str]| {
            let output = Command::new(program).args(args).current_dir(env!("CARGO_MANIFEST_DIR")).output().ok()?;
            output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let linux_cpu = fs::read_to_string("/proc/cpuinfo").ok().and_then(|text| {
            text.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()))
        });
        let cpu = linux_cpu
            .or_else(|| ask("sysctl", &["-n", "machdep.cpu.brand_string"]))
            .or(std::env::var("PROCESSOR_IDENTIFIER").ok());
        let known = |text: Option<String>| text.unwrap_or("unknown".into());
        Self {
            version: Self::VERSION,
            saved_at: std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
            commit: known(ask("git", &["describe", "--always", "--dirty"])),
            cpu: known(cpu),
            compiler: known(ask("rustc", &["--version"])),
            // JSON has no NaN.
            metrics: metrics.into_iter().filter(|(_, metric)| metric.value.is_finite()).collect(),
        }
    }

    /// Reads a baseline. An error names the file and the cause.
    pub fn load(path: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let refuse = |why: &dyn std::fmt::Display| format!("{}: {why}", path.display());
        let text = files::read_text(path, MAX_BYTES).map_err(|error| refuse(&error))?;
        let text = &*text.content;
        let Header { version } = serde_json::from_str(text).map_err(|error| refuse(&error))?;
        if !(1..=Self::VERSION).contains(&version) {
            return Err(refuse(&format_args!(
                "it is of version {}, and this build reads 1 to {}",
                version,
                Self::VERSION
            )));
        }
        serde_json::from_str(text).map(Self::with_current_ids).map_err(|error| refuse(&error))
    }

    /// Renames the timings whose id has since been given to other work, so that only like is compared with like.
    /// Such a baseline is known by the figures beside them.
    fn with_current_ids(mut self) -> Self {
        let has = |id: &str| self.metrics.contains_key(id);
        let mut renamed: Vec<[String; 2]> = Vec::new();
        if !has("traces.sweep_pairs.ns") {
            for (job, figure) in ["", "_nonlinear"].iter().flat_map(|job| RACE_FIGURES.map(|figure| (job, figure))) {
                renamed.push([format!("traces.sweep{job}.{figure}"), format!("traces.sweep_pairs{job}.{figure}")]);
            }
        }
        if has("game.tick.50.all_near.ns") {
            for (count, figure) in [50, 500].iter().flat_map(|count| BATTLE_FIGURES.map(|figure| (count, figure))) {
                renamed.push([format!("game.tick.{count}.{figure}"), format!("game.tick.{count}.low_detail.{figure}")]);
            }
        }
        for [stored, current] in renamed {
            if let Some(metric) = self.metrics.remove(&stored) {
                self.metrics.insert(current, metric);
            }
        }
        self
    }

    /// Every baseline in a folder with its name, oldest first.
    pub fn load_all(folder: &Path) -> Result<Vec<(String, Self)>, String> {
        let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let paths = entries
            .filter_map(|entry| Some(entry.ok()?.path()))
            .filter(|path| path.extension().is_some_and(|e| e == "json"));
        let named = |path: PathBuf| {
            Ok((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), Self::load(&path)?))
        };
        let mut all = paths.map(named).collect::<Result<Vec<_>, String>>()?;
        all.sort_by(|a, b| (a.1.saved_at, &a.0).cmp(&(b.1.saved_at, &b.0)));
        Ok(all)
    }

    /// Writes it whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), String> {
        write_whole(path, &serde_json::to_string_pretty(self).map_err(|error| error.to_string())?)
    }

    /// Every figure of ours that both have and that can regress. Ratios and peers' times are left out: they follow from the rest.
    pub fn changes(&self, now: &Self) -> Vec<Change> {
        let change = |(id, new): (&String, &Metric)| {
            let old = self.metrics.get(id)?;
            let allowed = old.noise.zip(new.noise).map(|(old, new)| DRIFT + old.min(new).min(MOST_NOISE));
            let regressed = match allowed {
                Some(allowed) => new.value > old.value * (1.0 + allowed),
                None => {
                    Target::of(id).filter(|_| new.unit != "x").map(|t| t.is_met(old.value) && !t.is_met(new.value))?
                }
            };
            Some(Change { id: id.clone(), values: [old.value, new.value], allowed, regressed })
        };
        now.metrics.iter().filter_map(change).collect()
    }

    /// Takes each timing from `again` where that is better.
    pub fn keep_best(&mut self, again: Self) {
        for (id, metric) in again.metrics {
            if let Some(own) = self.metrics.get_mut(&id).filter(|own| own.noise.is_some() && metric.value < own.value) {
                *own = metric;
            }
        }
    }
}

/// Writes a file whole or not at all, and makes its folder if need be.
pub fn write_whole(path: &Path, text: &str) -> Result<(), String> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| files::write(path, text)).map_err(|error| format!("{}: {error}", path.display()))
}
