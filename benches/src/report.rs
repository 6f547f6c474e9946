//! Collects figures, and times our code in turns with a peer's.

use crate::peer::Peer;
use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// A timing is the best of at least this many batches, and of as many more as fit in `TIME_PER_FIGURE`.
const MIN_ROUNDS: usize = 5;
const TIME_PER_FIGURE: Duration = Duration::from_millis(600);

/// One measured figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The figure.
    pub value: f64,
    /// Such as `ns`, `mm` or `x`.
    pub unit: String,
    /// For a timing: how far the better quarter of its batches spread above the best, as a share of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
}

/// What a report includes.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to take timings at all; accuracy figures are always taken.
    pub timed: bool,
    /// Whether to build and time the peers.
    pub peers: bool,
}

/// The figures of one run.
#[derive(Debug)]
pub struct Report {
    options: Options,
    metrics: Vec<(String, Metric)>,
    /// `None` for a peer that failed, which has been said once.
    peers: BTreeMap<String, Option<Peer>>,
}

impl Report {
    /// An empty report.
    pub fn new(options: Options) -> Self {
        Self { options, metrics: Vec::new(), peers: BTreeMap::new() }
    }

    /// Whether timings are taken. If not, `time` and `race` do nothing, and costly set-up for them can be skipped.
    pub fn is_timed(&self) -> bool {
        self.options.timed
    }

    /// The figures with their ids, in the order measured.
    pub fn metrics(&self) -> &[(String, Metric)] {
        &self.metrics
    }

    /// Adds a figure.
    pub fn add(&mut self, id: impl Into<String>, value: impl Into<f64>, unit: &str) {
        self.metrics.push((id.into(), Metric { value: value.into(), unit: unit.into(), noise: None }));
    }

    /// Adds `NAME.ns` from timings of one operation, and returns it: the best of them, with their noise.
    pub fn add_timing(&mut self, name: &str, mut nanoseconds: Vec<f64>) -> f64 {
        nanoseconds.sort_by(f64::total_cmp);
        let (best, quartile) = (nanoseconds[0], nanoseconds[nanoseconds.len().div_ceil(4).min(nanoseconds.len() - 1)]);
        self.metrics.push((
            format!("{name}.ns"),
            Metric { value: best, unit: "ns".into(), noise: Some(quartile / best - 1.0) },
        ));
        best
    }

    /// Adds `NAME.allocations`: how many heap allocations `tick` makes on this thread.
    pub fn allocations(&mut self, name: &str, tick: impl FnOnce()) {
        self.add(format!("{name}.allocations"), allocation_counter::measure(tick).count_total as f64, "count");
    }

    /// Adds and returns `NAME.ns`: the least thread CPU time of `batch`, over the `operations` in it.
    /// A batch should take a millisecond or more.
    pub fn time(&mut self, name: &str, operations: usize, batch: impl FnMut()) -> Option<f64> {
        self.rounds(name, None, operations, batch)
    }

    /// As [`Report::time`] for two sizes of one job, which `batch` gets the index of. They take turns, so that a busy
    /// moment of the machine does not go into their ratio.
    pub fn time_pair(&mut self, names: [&str; 2], operations: usize, mut batch: impl FnMut(usize)) -> Option<[f64; 2]> {
        if !self.options.timed {
            return None;
        }
        let (mut times, begun) = ([Vec::new(), Vec::new()], ThreadTime::now());
        while times[0].len() < MIN_ROUNDS || begun.elapsed() < 2 * TIME_PER_FIGURE {
            for (index, times) in times.iter_mut().enumerate() {
                let start = ThreadTime::now();
                batch(index);
                times.push(start.elapsed().as_secs_f64() * 1e9 / operations as f64);
            }
        }
        Some([0, 1].map(|index| self.add_timing(names[index], std::mem::take(&mut times[index]))))
    }

    /// As [`Report::time`], taking turns with a peer's job. With peers on, also adds `NAME.PEER_ns` and `NAME.speedup`.
    pub fn race(&mut self, name: &str, peer: &str, job: &str, operations: usize, batch: impl FnMut()) -> Option<f64> {
        self.rounds(name, Some((peer, job)), operations, batch)
    }

    /// A peer's answer to one job: a time in nanoseconds or any other figure. `None` without peers, or if it failed.
    pub fn ask(&mut self, peer: &str, job: &str) -> Option<f64> {
        if !self.options.peers {
            return None;
        }
        let leave_out = |why: String| eprintln!("warning: peer {peer} is left out: {why}");
        let process = self.peers.entry(peer.into()).or_insert_with(|| Peer::start(peer).map_err(leave_out).ok());
        let answer = process.as_mut()?.ask(job).map_err(leave_out).ok();
        if answer.is_none() {
            *process = None;
        }
        answer
    }

    fn rounds(
        &mut self,
        name: &str,
        peer: Option<(&str, &str)>,
        operations: usize,
        mut batch: impl FnMut(),
    ) -> Option<f64> {
        if !self.options.timed {
            return None;
        }
        let (mut ours, mut theirs, mut spent) = (Vec::new(), f64::INFINITY, Duration::ZERO);
        while ours.len() < MIN_ROUNDS || spent < TIME_PER_FIGURE {
            let start = ThreadTime::now();
            batch();
            let elapsed = start.elapsed();
            ours.push(elapsed.as_secs_f64() * 1e9 / operations as f64);
            spent += elapsed.max(Duration::from_millis(4));
            theirs = peer.and_then(|(peer, job)| self.ask(peer, job)).map_or(theirs, |ns| theirs.min(ns));
        }
        let ours = self.add_timing(name, ours);
        if let Some((peer, _)) = peer.filter(|_| theirs.is_finite()) {
            self.add(format!("{name}.{peer}_ns"), theirs, "ns");
            self.add(format!("{name}.speedup"), theirs / ours, "x");
        }
        Some(ours)
    }
}
