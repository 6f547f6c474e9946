//! Plays a crouch on a giant, pose by pose, and hands it the mannequin's sword. It leaves out files and baking.

use sinew_retarget::rig::glam::{Quat, Vec3};
use sinew_retarget::rig::{ModelPose, Pose, Role, mannequin};
use sinew_retarget::{Retargeter, standard_form};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (dummy, roles) = (mannequin::model(), mannequin::humanoid());
    let giant = standard_form(&dummy, 3.0)?;
    let retargeter = Retargeter::new(&dummy, &giant)?;
    let grip = dummy.skeleton.socket("grip_r")?;
    let (hand, sword) = retargeter.socket(grip.joint, grip.offset)?;

    let (mut from, mut onto) = (Pose::new(&dummy.skeleton), Pose::new(&giant.skeleton));
    let mut posed = ModelPose::new(&giant.skeleton);
    for bend in [0.0_f32, 0.4, 0.8] {
        assert!(from.set_translation(roles.joint(Role::Hips), Vec3::Y * (0.135 + 0.845 * bend.cos())).is_ok());
        for (role, angle) in [(Role::LeftUpperLeg, -bend), (Role::LeftLowerLeg, 2.0 * bend), (Role::LeftFoot, -bend)] {
            assert!(from.set_rotation(roles.joint(role), Quat::from_rotation_x(angle)).is_ok());
            assert!(from.set_rotation(roles.joint(role.mirrored()), Quat::from_rotation_x(angle)).is_ok());
        }
        assert!(retargeter.pose(&from, &mut onto).is_ok());
        assert!(posed.update(&giant.skeleton, &onto).is_ok());
        println!("the giant's sword is {:.2} m up", (posed.transform(hand) * sword).translation.y);
    }
    Ok(())
}
