//! The figures of `sinew-traces`: single sweeps beside parry, animated swings at several frame rates, and crowds.

mod crowd;
mod rates;
#[path = "../../../../traces/tests/traces/reference.rs"]
mod reference;
mod sweeps;

pub use crowd::Crowd;
pub use sweeps::{limb_sweeps, sweep_one};

use crate::Report;
use crate::workload::Random;
use sinew_traces::glam::DVec3;

pub(super) fn measure(report: &mut Report) {
    sweeps::measure(report);
    rates::measure(report);
    crowd::measure(report);
}

/// The truth is taken at this many equal substeps.
const SUBSTEPS: u32 = 4096;

/// The first substep of 0..=1 at which `gap` is below `limit`. Given that the gap changes no faster than `speed`, the
/// substeps that cannot be it are passed over, which changes the time that this takes and not the answer.
fn first_below(limit: f64, speed: f64, gap: impl Fn(f64) -> f64) -> Option<f64> {
    let mut step = 0;
    while step <= SUBSTEPS {
        let fraction = f64::from(step) / f64::from(SUBSTEPS);
        let room = gap(fraction) - limit;
        if room < 0.0 {
            return Some(fraction);
        }
        step += ((room / speed * f64::from(SUBSTEPS)) as u32).clamp(1, SUBSTEPS);
    }
    None
}

fn between(random: &mut Random, low: f32, high: f32) -> f64 {
    random.range(low, high).into()
}

/// A point of the cube that reaches `size` along each axis.
fn in_cube(random: &mut Random, size: f32) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| between(random, -size, size)))
}
