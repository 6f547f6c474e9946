//! The figure that each measurement is meant to reach.

use Target::{AtLeast, AtMost};
use std::fmt;

/// A bound on a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// More is better.
    AtLeast(f64),
    /// Less is better.
    AtMost(f64),
}

impl Target {
    /// The target of the figure with this id, if it has one.
    pub fn of(id: &str) -> Option<Self> {
        TARGETS.iter().find(|(name, _)| *name == id).map(|&(_, target)| target)
    }

    /// Whether a figure passes the accuracy check: it meets its target, if it has one.
    pub fn passes_check(id: &str, value: f64) -> bool {
        Self::of(id).is_none_or(|target| target.is_met(value))
    }

    /// Whether `value` meets it; NaN never does.
    pub fn is_met(self, value: f64) -> bool {
        match self {
            AtLeast(bound) => value >= bound,
            AtMost(bound) => value <= bound,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            AtLeast(bound) => format!(">= {bound}"),
            AtMost(bound) => format!("<= {bound}"),
        })
    }
}

/// Every target, by the id of its figure.
pub const TARGETS: &[(&str, Target)] = &[
    ("rig.pipeline.speedup", AtLeast(5.0)),
    ("rig.crowd.speedup", AtLeast(7.0)),
    ("rig.seek.speedup", AtLeast(25.0)),
    ("rig.clip.bytes", AtMost(38519.0)),
    ("rig.clip.error_mm", AtMost(1.0)),
    ("anim-graph.update.speedup", AtLeast(2.0)),
    ("anim-graph.step_split.mismatches", AtMost(0.0)),
    ("ik.two_bone.speedup", AtLeast(3.0)),
    ("ik.two_bone.error_mm", AtMost(0.05)),
    ("ik.chain.solved_percent", AtLeast(99.0)),
    ("ik.foot.slide_mm", AtMost(2.0)),
    ("ik.foot.planted_percent", AtLeast(90.0)),
    ("ik.guard.covered_percent", AtLeast(95.0)),
    ("traces.sweep.speedup", AtLeast(20.0)),
    ("traces.sweep.missed", AtMost(0.0)),
    ("traces.sweep.false_hit_mm", AtMost(0.5)),
    ("traces.rate.mismatches", AtMost(0.0)),
    ("combat.order.mismatches", AtMost(0.0)),
    ("combat.tick.growth", AtMost(12.0)),
    ("physanim.run.error_cm", AtMost(1.0)),
    ("physanim.swing.tip_error_cm", AtMost(5.0)),
    ("physanim.hit.recovery_s", AtMost(0.5)),
    ("physanim.wall.jitter_mm_s", AtMost(30.0)),
    ("ragdoll.drop.gap_cm", AtMost(2.0)),
    ("ragdoll.drop.asleep_s", AtMost(4.0)),
    ("ragdoll.wall.crossings", AtMost(0.0)),
    ("ragdoll.hang.gap_mm", AtMost(6.0)),
    ("ragdoll.get_up.failures", AtMost(0.0)),
    ("ragdoll.protect.head_ratio", AtMost(0.5)),
    ("solver.powered.speedup", AtLeast(5.0)),
    ("solver.limp.speedup", AtLeast(5.0)),
    ("solver.mesh.speedup", AtLeast(2.0)),
    ("solver.pile.speedup", AtLeast(2.0)),
    ("solver.single.speedup", AtLeast(1.5)),
    ("solver.depth.worst_mm", AtMost(20.0)),
    ("solver.limit.worst_deg", AtMost(5.0)),
    ("solver.prop.momentum_percent", AtMost(2.0)),
    ("solver.prop.rest_mm_s", AtMost(5.0)),
    ("balance.stand.drift_cm", AtMost(2.0)),
    ("balance.nudge.no_step_percent", AtLeast(90.0)),
    ("balance.push.recovered_percent", AtLeast(95.0)),
    ("balance.shove.recovered_percent", AtLeast(75.0)),
    ("balance.stairs.recovered_percent", AtLeast(75.0)),
    ("balance.trip.fell_percent", AtLeast(90.0)),
    ("balance.quadruped.recovered_percent", AtLeast(90.0)),
    ("retarget.limb.error_deg", AtMost(1.0)),
    ("retarget.foot.slide_mm", AtMost(5.0)),
    ("retarget.pose.speedup", AtLeast(2.0)),
    ("fighter.attack.landed_percent", AtLeast(95.0)),
    ("fighter.sizes.landed_percent", AtLeast(80.0)),
    ("fighter.blade.drawn_off_cm", AtMost(2.0)),
    ("fighter.blade.in_owner_percent", AtMost(0.1)),
    ("fighter.foot.slide_mm", AtMost(10.0)),
    ("fighter.stuck", AtMost(0.0)),
    ("game.block.overlap_cm", AtMost(1.0)),
    ("game.tick.growth", AtMost(12.0)),
    ("game.tick.two_threads", AtLeast(1.7)),
    ("game.tick.bytes_per_fighter", AtMost(32768.0)),
    ("game.rollback.mismatches", AtMost(0.0)),
    ("speed.fighter.pipelines", AtMost(6.0)),
    ("speed.battle.worst_tick", AtMost(2.0)),
    ("speed.import.joints_growth", AtMost(12.0)),
    ("all.tick.allocations", AtMost(0.0)),
];
