//! Stands the mannequin sideways on a staircase. A game would sample its animation into the pose first, and cast the
//! ray into its physics world.

use sinew_ik::glam::{Affine3A, Vec3};
use sinew_ik::rig::{Pose, mannequin};
use sinew_ik::{Error, Feet, FeetState};

fn main() -> Result<(), Error> {
    let skeleton = mannequin::skeleton();
    let (feet, mut state) = (Feet::humanoid(&skeleton, &mannequin::humanoid())?, FeetState::default());
    let height = |point: Vec3| (point.x / 0.3).floor() * 0.17;

    let mut pose = Pose::new(&skeleton);
    let status = feet.update(&mut state, &mut pose, Affine3A::IDENTITY, 1.0 / 60.0, |ray| {
        Some(ray.hit(ray.origin.y - height(ray.origin), Vec3::Y))
    });
    assert!(status.is_ok());

    println!("pelvis offset {:.2} m", state.pelvis_offset());
    for (foot, name) in [(0, "left"), (1, "right")] {
        let [heel, _] = feet.sole(&pose, foot).unwrap_or_default();
        println!("{name} heel at {heel:.2}, planted: {}", state.is_planted(foot));
    }
    Ok(())
}
