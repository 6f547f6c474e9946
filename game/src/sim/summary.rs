//! What happened in a run.

use serde::Serialize;
use sinew_rig::files::printable;
use std::collections::BTreeMap;
use std::fmt;

/// How often each thing happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// A blow landed on a body.
    pub hit: u64,
    /// A strike ended without landing or being stopped.
    pub miss: u64,
    /// A blow met a guard that had just been raised, or a stronger strike.
    pub parry: u64,
    /// A blow met a shield or a blade.
    pub block: u64,
    /// A blow met the level.
    pub world_hit: u64,
    /// A fighter fell.
    pub knockdown: u64,
    /// A fighter finished getting up.
    pub get_up: u64,
    /// Something was thrown.
    pub throw: u64,
    /// Something blew up.
    pub explosion: u64,
    /// A moving part of the level struck a fighter.
    pub trap_hit: u64,
    /// A power-up was taken.
    pub pickup: u64,
}

/// One fighter's totals over all rounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// A duel's opponents share one entry.
    pub name: String,
    /// Damage done to opponents.
    pub dealt: f32,
    /// Damage taken.
    pub received: f32,
    /// The one less the other.
    pub score: f32,
    /// Rounds won.
    pub wins: u32,
    /// Swings that got as far as being able to hit.
    pub strikes: u32,
    /// How far it has walked or run, in metres. Lunges and falls do not count.
    pub walked_m: f32,
    /// In metres.
    pub height_m: f32,
    /// Its blows that reached another's body.
    pub hits: u32,
    /// How often it began each clip, by the clip's name.
    pub played: BTreeMap<String, u32>,
}

/// How the body at the lab's station `balance` has fared.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BalanceSummary {
    /// Whether it has been down.
    pub fell: bool,
    /// The steps that it has taken, those that tidy its stance included.
    pub steps: u32,
    /// The help that it has had from outside, in N·s.
    pub assist_impulse_ns: f32,
    /// Why it cannot stand on its own feet, if so. Pins then carry it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// The result of a run. It serialises to the JSON of `--json`, and displays as a short table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Ticks simulated.
    pub ticks: u64,
    /// The game time that they make.
    pub seconds: f32,
    /// A hash of the final state, in hexadecimal. The same build, seed and input give the same one.
    pub state_hash: String,
    /// Ticks in which a pose or a rigid body held a NaN or an infinity.
    pub non_finite: u64,
    /// The widest that any ragdoll joint opened, in metres. The drawn pose never stretches.
    pub max_joint_gap_m: f32,
    /// Replayed ticks whose hash differed from the first time.
    pub rollback_mismatches: u64,
    /// How often each thing happened.
    pub events: Counts,
    /// In the order of their places.
    pub fighters: Vec<Score>,
    /// What a station of the lab shows in words: its title, labels and notes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<String>,
    /// Only at the lab's station `balance`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance: Option<BalanceSummary>,
}

impl Summary {
    /// The same after `ticks` of `dt` seconds.
    pub(crate) fn lasting(self, ticks: u64, dt: f32) -> Self {
        Self { ticks, seconds: (ticks as f64 * f64::from(dt) * 1e3).round() as f32 / 1e3, ..self }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let e = &self.events;
        write!(f, "{:.1} s played, state {}", self.seconds, self.state_hash)?;
        let counts = [
            (e.hit, "hits"),
            (e.miss, "misses"),
            (e.block, "blocks"),
            (e.parry, "parries"),
            (e.world_hit, "blows on the level"),
            (e.knockdown, "knock-downs"),
            (e.get_up, "get-ups"),
            (e.throw, "throws"),
            (e.explosion, "explosions"),
            (e.trap_hit, "trap hits"),
            (e.pickup, "pick-ups"),
            (self.non_finite, "non-finite ticks"),
            (self.rollback_mismatches, "rollback mismatches"),
        ];
        let counts: Vec<String> =
            counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{what}: {n}")).collect();
        if !counts.is_empty() {
            write!(f, "\n{}", counts.join(", "))?;
        }
        self.readings.iter().try_for_each(|reading| write!(f, "\n{}", printable(reading)))?;
        // A crowd's table would bury the rest.
        if !(1..=8).contains(&self.fighters.len()) {
            return Ok(());
        }
        write!(f, "\n{:<12} {:>5} {:>8} {:>9} {:>8}", "fighter", "wins", "dealt", "received", "score")?;
        for Score { name, dealt, received, score, wins, .. } in &self.fighters {
            write!(f, "\n{name:<12} {wins:>5} {dealt:>8.0} {received:>9.0} {:>8}", score.round() as i64)?;
        }
        Ok(())
    }
}
