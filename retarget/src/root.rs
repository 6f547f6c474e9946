//! Puts a model under a new root.

use crate::figure::Figure;
use crate::{End, Error, Map};
use glam::Vec3;
use sinew_rig::{JointId, Model, Pose, Skeleton, Transform};

/// The model with a root added on the ground, as joint 0, for a rig such as Mixamo's whose top bone is the pelvis.
///
/// The root is called `root`, or `motion_root` if that is taken. Nothing else moves, and every joint's id goes up by one.
pub fn with_root(model: &Model) -> Result<Model, Error> {
    let floor = Map::new().humanoid(End::Target, model).ok().and_then(|h| Figure::humanoid(model, h, End::Target).ok());
    let root = Transform::from_translation(floor.map_or(Vec3::ZERO, |figure| figure.origin.with_y(0.0)));
    let root = if root.translation.length() > 1.0 { root } else { Transform::IDENTITY };
    rooted(model, model.skeleton.rest_pose(), root, root.inverse())
}

/// A humanoid as a game wants it, whatever its file was like: resting in a T-pose with its feet under its legs, standing
/// at the origin on y = 0, facing +Z, and `scale` times as large.
///
/// It gets the hierarchy of [`with_standard_hierarchy`](crate::with_standard_hierarchy), and a root as [`with_root`] gives one, which has no rotation or scale. Meshes, sockets and clips come along.
pub fn standard_form(model: &Model, scale: f32) -> Result<Model, Error> {
    if !(1e-6..=1e6).contains(&scale) {
        return Err(Error::invalid("scale", format!("{scale} is not between 0.000001 and 1,000,000")));
    }
    let model = &crate::with_standard_hierarchy(model)?;
    let humanoid = Map::new().overridden(End::Target, model)?;
    let figure = Figure::humanoid(model, humanoid, End::Target)?;
    let change = Transform::from_rotation(figure.facing.conjugate()).with_scale(Vec3::splat(scale))
        * Transform::from_translation(-figure.origin);
    let mut rest = figure.reference.clone();
    crate::plan::hold_controls(&figure, &mut rest);
    rooted(model, &rest, Transform::IDENTITY, change)
}

/// The same joints with another rest pose.
pub(crate) fn reposed(skeleton: &Skeleton, rest: &Pose) -> Result<Skeleton, Error> {
    let mut builder = Skeleton::builder();
    for joint in skeleton.joints() {
        builder.joint(skeleton.name(joint), skeleton.parent(joint), rest.get(joint));
    }
    Ok(builder.build()?)
}

fn next(joint: JointId) -> JointId {
    JointId::new(joint.index() + 1)
}

/// `change` takes the old model space to the new root's.
fn rooted(model: &Model, rest: &Pose, root: Transform, change: Transform) -> Result<Model, Error> {
    let old = &model.skeleton;
    let local =
        |pose: &Pose, joint| if old.parent(joint).is_some() { pose.get(joint) } else { change * pose.get(joint) };
    let carry =
        |from: &Pose, onto: &mut Pose| old.joints().for_each(|joint| _ = onto.set(next(joint), local(from, joint)));
    let names =
        ["root".to_owned(), "motion_root".to_owned()].into_iter().chain((2..).map(|n| format!("motion_root_{n}")));
    let name = names.into_iter().find(|name| old.joints().all(|joint| !old.name(joint).eq_ignore_ascii_case(name)));

    let mut builder = Skeleton::builder();
    let top = builder.joint(name.unwrap_or_default(), None, root);
    for joint in old.joints() {
        builder.joint(old.name(joint), Some(old.parent(joint).map_or(top, next)), local(rest, joint));
    }
    old.sockets().iter().for_each(|socket| builder.socket(&socket.name, next(socket.joint), socket.offset));
    Ok(model.with_skeleton(builder.build()?, next, carry)?)
}
