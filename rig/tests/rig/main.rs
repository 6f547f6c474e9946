//! The crate as a user sees it.

mod api;
mod bad_input;
mod blending;
mod clips;
mod mannequin;
mod skeletons;
mod strategies;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{JointId, Skeleton, Transform};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() }
}

/// Joints `j0`, `j1` and so on, each 30 cm along X from the one before.
fn chain(joints: usize) -> Skeleton {
    let mut builder = Skeleton::builder();
    for index in 0..joints {
        builder.joint(
            format!("j{index}"),
            index.checked_sub(1).map(JointId::new),
            Transform::from_translation(Vec3::X * 0.3),
        );
    }
    builder.build().unwrap()
}

#[track_caller]
fn assert_same_turn(a: Quat, b: Quat) {
    assert!(a.abs_diff_eq(b, 1e-5) || a.abs_diff_eq(-b, 1e-5), "{a} is not {b}");
}
