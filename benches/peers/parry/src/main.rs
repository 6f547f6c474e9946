//! Times parry on the sweeps of `benches/src/metrics/traces/sweeps.rs`, by the protocol of `benches/src/peer.rs`.
//!
//! | Job | Answer |
//! |---|---|
//! | `case` and 21 numbers | Adds a case, and gives the number of cases |
//! | `time PIECES` | Nanoseconds a case |
//! | `hit PIECES INDEX` | When that case hits, from 0 to 1, or -1 |
//!
//! With `PIECES` 0 it uses `cast_shapes_nonlinear`, and otherwise `sweep_time_of_impact` on that many parts of the arc.

use cpu_time::ThreadTime;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::sweep_toi::{Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact};
use parry3d::query::{NonlinearRigidMotion, cast_shapes_nonlinear};
use parry3d::shape::Capsule;
use std::hint::black_box;

/// The same as `sinew_traces::TOLERANCE`.
const SLOP: f32 = 1e-4;

/// The blade's origin is its pivot, which is the best case for both methods.
struct Case {
    blade: Pose,
    turn: Vector,
    limb: Pose,
    drift: Vector,
    spin: Vector,
}

impl Case {
    fn parse(numbers: &[f32]) -> Self {
        let vector = |at: usize| Vector::from_slice(&numbers[at..]);
        let pose = |at: usize| Pose::from_parts(vector(at), Rotation::from_scaled_axis(vector(at + 3)));
        Self { blade: pose(0), turn: vector(6), limb: pose(9), drift: vector(15), spin: vector(18) }
    }

    fn hit(&self, pieces: u32) -> Option<f32> {
        let blade = black_box(Capsule::new(Vector::Z * 0.3, Vector::Z * 1.3, 0.01));
        let limb = black_box(Capsule::new_y(0.15, 0.04));
        if pieces == 0 {
            let swing = NonlinearRigidMotion::new(self.blade, Vector::ZERO, Vector::ZERO, self.turn);
            let dodge = NonlinearRigidMotion::new(self.limb, Vector::ZERO, self.drift, self.spin);
            return cast_shapes_nonlinear(&swing, &blade, &dodge, &limb, 0.0, 1.0, true)
                .unwrap()
                .map(|hit| hit.time_of_impact);
        }
        let [blade, limb] = [blade, limb].map(|own| ToiProxy::from_array([own.segment.a, own.segment.b], own.radius));
        let share = 1.0 / pieces as f32;
        let [turn, spin] = [self.turn, self.spin].map(|whole| Rotation::from_scaled_axis(whole * share));
        let (mut ours, mut theirs) = (self.blade, self.limb);
        (0..pieces).find_map(|piece| {
            let from = (ours, theirs);
            ours.rotation = turn * ours.rotation;
            theirs = Pose::from_parts(theirs.translation + self.drift * share, spin * theirs.rotation);
            let swing = Sweep::from_poses(&from.0, &ours, Vector::ZERO);
            let dodge = Sweep::from_poses(&from.1, &theirs, Vector::ZERO);
            let found = sweep_time_of_impact(&blade, &swing, &limb, &dodge, 1.0, SLOP);
            (found.status != SweepToiStatus::Separated).then_some((piece as f32 + found.fraction) * share)
        })
    }
}

fn main() {
    let mut cases = Vec::new();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let mut words = line.split_whitespace();
        let job = words.next();
        let numbers: Vec<f32> = words.map(|word| word.parse().expect("a number")).collect();
        let answer = match job {
            Some("case") => {
                cases.push(Case::parse(&numbers));
                cases.len() as f64
            }
            Some("time") => {
                let start = ThreadTime::now();
                cases.iter().for_each(|case| _ = black_box(case.hit(numbers[0] as u32)));
                start.elapsed().as_secs_f64() * 1e9 / cases.len() as f64
            }
            Some("hit") => cases[numbers[1] as usize].hit(numbers[0] as u32).map_or(-1.0, f64::from),
            _ => panic!("unknown job `{line}`"),
        };
        println!("{answer}");
    }
}
