//! A snake whose skeleton starts at its head rears up, while the rest of it lies still.

use sinew_ik::glam::{Vec3, vec3};
use sinew_ik::rig::{Pose, Skeleton, Transform};
use sinew_ik::{Chain, Error, Limit};

fn main() -> Result<(), Error> {
    let mut builder = Skeleton::builder();
    let mut last = builder.joint("head", None, Transform::IDENTITY);
    for index in 1..12 {
        last = builder.joint(format!("spine{index}"), Some(last), Transform::from_translation(Vec3::NEG_Z * 0.1));
    }
    let skeleton = builder.build()?;
    let neck = Chain::new(&skeleton, "spine7", "head")?.with_limit_all(Limit::cone(0.6, 0.1)?);

    let mut pose = Pose::new(&skeleton);
    println!("{:?}", neck.solve(&mut pose, vec3(0.0, 0.45, -0.25)));
    for joint in skeleton.joints() {
        println!("{:8} {:.2}", skeleton.name(joint), pose.model_transform(&skeleton, joint).translation);
    }
    Ok(())
}
