//! Raises a sword against an overhead cut. A game would take the threat from the attacker's predicted blade.

use sinew_ik::glam::{Vec3, vec3};
use sinew_ik::rig::{Pose, mannequin};
use sinew_ik::{Error, Guard, GuardState, Threat};

fn main() -> Result<(), Error> {
    let skeleton = mannequin::skeleton();
    let grip = skeleton.socket("grip_r")?;
    let sword = Guard::sword(&skeleton, &mannequin::humanoid(), grip.joint, grip.offset, 0.1..0.9)?;
    let cut = Threat::new(vec3(0.0, 1.8, 0.3), vec3(0.0, -1.0, -0.4)).blade(vec3(0.0, 0.4, -1.0));

    let mut state = GuardState::default();
    for tick in 1..=24 {
        let mut pose = Pose::new(&skeleton);
        let reach = sword.update(&mut state, &mut pose, Some(cut), 1.0 / 60.0);
        let held = pose.model_transform(&skeleton, grip.joint) * grip.offset;
        println!("tick {tick:2}: grip {:.2}, blade {:.2}, {reach:?}", held.translation, held.rotation * Vec3::Y);
    }
    Ok(())
}
