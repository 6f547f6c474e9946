//! The library as a user sees it.

mod api;
mod bad_input;
mod corpus;
mod figures;
mod headings;
mod hierarchies;
mod ik;
mod known_faults;
mod maps;
mod parts;
mod properties;
mod roles;
mod roots;

use figures::Figure;
use proptest::test_runner::{Config, RngSeed};
use sinew_retarget::glam::Quat;
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Clip, Pose, Status};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

fn retargeted(source: &Figure, pose: &Pose, target: &Figure, settings: &Settings) -> Pose {
    let mut result = Pose::identity(target.model.skeleton.len());
    let retargeter = Retargeter::with_settings(&source.model, &target.model, settings).unwrap();
    assert_eq!(retargeter.pose(pose, &mut result), Status::Ok);
    result
}

/// One of the small rigs beside the tests.
fn sample(name: &str) -> sinew_rig::Model {
    sinew_rig::Model::load(format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn sampled(clip: &Clip, time: f32) -> Pose {
    let mut pose = Pose::identity(clip.joint_count());
    assert_eq!(clip.sample(time, &mut pose), Status::Ok);
    pose
}

fn degrees(a: Quat, b: Quat) -> f32 {
    let between = a.conjugate() * b;
    2.0 * between.xyz().length().atan2(between.w.abs()).to_degrees()
}
