//! Builds a clip, layers it on the mannequin's right arm, and follows the hand in model space.
//! It leaves out what chooses clips and weights over time, which is the job of `sinew-anim-graph`.

use sinew_rig::glam::Quat;
use sinew_rig::{Clip, Error, Mask, ModelPose, Pose, Track, mannequin};

fn main() -> Result<(), Error> {
    let skeleton = mannequin::skeleton();
    let elbow = [(0.0, -1.0), (0.5, -2.0), (1.0, -1.0)].map(|(time, angle)| (time, Quat::from_rotation_z(angle)));
    let wave = Clip::builder(&skeleton, "wave", 1.0).rotation("lowerarm_r", Track::smooth(elbow)).build()?;
    println!("{} bytes, within {:.2} mm of its keys", wave.size_in_bytes(), wave.error() * 1e3);

    let (arm, hand) = (Mask::below(&skeleton, "upperarm_r", 0)?, skeleton.joint("hand_r")?);
    let (mut pose, mut layer, mut model) = (Pose::new(&skeleton), Pose::new(&skeleton), ModelPose::new(&skeleton));
    for time in [0.0, 0.25, 0.5, 0.75, 1.0] {
        assert!(pose.copy_from(skeleton.rest_pose()).is_ok());
        assert!(wave.sample(time, &mut layer).is_ok());
        assert!(pose.mix_masked(&layer, 0.8, &arm).is_ok());
        assert!(model.update(&skeleton, &pose).is_ok());
        println!("{time:.2} s: the hand is at {:.3}", model.position(hand));
    }
    Ok(())
}
