//! The figures of `sinew-ragdoll` and of the solver. A row is the solver's unless its id has `rapier` in it.

mod crowd;
mod figure;
pub(super) mod on_rapier;
#[allow(missing_docs)]
#[path = "../../../../ragdoll/tests/ragdoll/stage/on_solver.rs"]
pub mod physics;
mod quality;
pub(super) mod race;
#[allow(missing_docs, missing_debug_implementations, clippy::new_without_default)]
#[path = "../../../../ragdoll/tests/ragdoll/stage/mod.rs"]
pub mod stage;
pub(super) mod trials;

pub use crowd::Crowd;
use figure::COUNT;
pub use figure::Workload;
pub use quality::Frame;

use crate::Report;

pub(super) fn measure(report: &mut Report) {
    trials::falls(report, "ragdoll");
    on_rapier::trials::falls(report, "ragdoll.rapier");
    allocations(report);
    let heap = |count: usize| {
        let mut kept = None;
        allocation_counter::measure(|| kept = Some(Crowd::standing(count, true))).bytes_current as f64
    };
    report.add("ragdoll.dormant.bytes", (heap(128) - heap(64)) / 64.0, "bytes");
    if report.is_timed() {
        for (name, dormant) in [("ragdoll.standing", false), ("ragdoll.dormant", true)] {
            let mut crowd = Crowd::standing(COUNT, dormant);
            report.time(name, 10 * COUNT, || (0..10).for_each(|_| crowd.tick()));
        }
    }
}

/// The drive, the solver's step and the update of a standing, a staggering, a falling and a limp character. They go
/// through it twice, and the second time counts: lists grow to their size in the first.
fn allocations(report: &mut Report) {
    let (mut crowd, pose) = (Crowd::standing(4, false), stage::STANDING.pose());
    let mut round = || {
        for (ragdoll, root) in &mut crowd.ragdolls {
            let _ = ragdoll.reset(&mut crowd.world, *root, &pose);
        }
        crowd.ragdolls[1].0.stagger(sinew_ragdoll::glam::Vec3::X * 2.0);
        crowd.ragdolls[2].0.knock_down();
        crowd.ragdolls[3].0.kill();
        let tick = |_| {
            let counted = allocation_counter::measure(|| {
                crowd.drive();
                let _ = crowd.world.solver.step(&mut crowd.world.host);
                crowd.update();
            });
            crowd.world.host.step();
            counted.count_total
        };
        (0..120).map(tick).sum::<u64>()
    };
    round();
    report.add("ragdoll.tick.allocations", round() as f64, "count");
}
