//! The mannequin's head lags a quick turn and a sidestep, with no physics engine.

use sinew_physanim::glam::{Quat, Vec3};
use sinew_physanim::{Jiggle, Placement, RotationSpring};
use sinew_rig::{Pose, Transform, mannequin};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let skeleton = mannequin::skeleton();
    let head = skeleton.joint("head")?;
    let mut spring = RotationSpring::new(Jiggle::new(3.0, 0.3), 0.6)?.with_lever(Vec3::Y * 0.15)?;

    for tick in 0..45 {
        let t = (tick as f32 / 12.0).min(1.0);
        let root = Transform::new(Vec3::X * 0.2 * t, Quat::from_rotation_y(t));
        let mut pose = Pose::new(&skeleton);

        let joint = root * pose.model_transform(&skeleton, head);
        assert!(spring.update(Placement::new(joint.translation, joint.rotation), 1.0 / 60.0).is_ok());
        let _ = pose.set_rotation(head, pose.rotation(head) * spring.local_turn());

        if tick % 3 == 0 {
            let degrees = pose.rotation(head).angle_between(Quat::IDENTITY).to_degrees();
            println!("tick {tick:2}: {degrees:4.1}° {}", "#".repeat(degrees as usize));
        }
    }
    Ok(())
}
