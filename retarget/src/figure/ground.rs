//! Where the ground is under a figure, and which joint travels over it.

use super::Figure;
use super::stance::Stance;
use crate::End;
use glam::Vec3;
use sinew_rig::{Clip, Humanoid, JointId, Model, ModelPose, Pose, Side};

/// The point of the ground below the figure, and the height of its ankles above that.
pub fn find(model: &Model, humanoid: &Humanoid, stance: &Stance, reference: &Pose, leg: f32) -> (Vec3, f32) {
    let (skeleton, legs) = (&model.skeleton, Side::BOTH.map(|side| humanoid.leg(side)));
    let (rest, feet) = (skeleton.rest_model(), legs.map(|leg| leg[2]));
    let lowest = |points: Vec<Vec3>| points.iter().map(|point| point.y).reduce(f32::min);
    let ankles = rest.position(feet[0]).y.min(rest.position(feet[1]).y);
    let pelvis = rest.position(legs[0][0]).midpoint(rest.position(legs[1][0])).with_y(0.0);
    // In a pose, the pelvis is a little off the point that the figure stands on.
    let centred = stance.neutral && stance.pose == *skeleton.rest_pose();
    let origin = if centred || pelvis.length() > leg { pelvis } else { Vec3::ZERO };

    let soles = lowest(feet.iter().flat_map(|&foot| vertices_of(model, skeleton.rest_pose(), foot)).collect());
    let on_zero = (-0.02..0.3).contains(&(ankles / leg));
    match soles.filter(|&soles| soles < ankles + 0.1 * leg) {
        Some(soles) if stance.stands_at_rest && soles.abs() > 0.03 * leg => {
            return (origin.with_y(soles), ankles - soles);
        }
        Some(_) if stance.stands_at_rest => return (origin, ankles),
        _ if stance.stands_at_rest && (on_zero || (0.0..0.6 * leg).contains(&ankles) && model.bind_pose.is_some()) => {
            return (origin, ankles);
        }
        _ => {}
    }

    // The rest pose does not stand on anything, as in most motion capture. The ground is where the feet come down.
    let (floor, ankle) = super::floor::from_clips(model, humanoid, reference, leg);
    (Vec3::Y * floor.unwrap_or(if stance.stands_at_rest { ankles - ankle } else { 0.0 }), ankle)
}

/// The vertices that mostly follow `top` or a joint below it, in model space.
pub fn vertices_of(model: &Model, pose: &Pose, top: JointId) -> Vec<Vec3> {
    vertices_where(model, pose, |joint| model.skeleton.is_within(joint, top))
}

/// The vertices that mostly follow the `wanted` joints, in model space. Things that are held do not count.
pub fn vertices_where(model: &Model, pose: &Pose, wanted: impl Fn(JointId) -> bool) -> Vec<Vec3> {
    let mut posed = ModelPose::new(&model.skeleton);
    let _ = posed.update(&model.skeleton, pose);
    let mut points = Vec::new();
    for mesh in model.meshes.iter().filter(|mesh| mesh.skin().len() > 1) {
        let known = |joint: JointId| joint.index() < model.skeleton.len();
        let within: Vec<bool> = mesh.skin().iter().map(|entry| known(entry.joint) && wanted(entry.joint)).collect();
        for (vertex, point) in mesh.vertices().iter().zip(mesh.posed_positions(&posed)) {
            let share: f32 = (0..4).filter(|&i| within[usize::from(vertex.joints[i])]).map(|i| vertex.weights[i]).sum();
            points.extend((share > 0.5).then_some(point));
        }
    }
    points
}

/// Visits 65 evenly spaced poses of each clip.
pub fn each_pose<'a>(model: &Model, clips: impl Iterator<Item = &'a Clip>, mut visit: impl FnMut(&Pose)) {
    let mut pose = Pose::new(&model.skeleton);
    for clip in clips {
        for step in 0..=64 {
            if clip.sample(clip.duration() * step as f32 / 64.0, &mut pose).is_ok() {
                visit(&pose);
            }
        }
    }
}

/// The joint above the hips and on the ground that carries the travel, if there is one.
///
/// A target's is the top one that is called a root. A source's is the one that its clips move; one that is only called a
/// root counts unless the hips walk away from it.
pub fn root(model: &Model, figure: &Figure, end: End) -> Option<JointId> {
    let skeleton = &model.skeleton;
    let grounded =
        |&joint: &JointId| [0.0, figure.origin.y].iter().any(|y| (figure.at(joint).y - y).abs() < 0.25 * figure.leg);
    let above: Vec<JointId> = skeleton.ancestors(figure.hips).filter(grounded).collect();
    let is_named = |joint: &JointId| {
        let name = skeleton.name(*joint).to_lowercase();
        name.contains("root") && !name.contains("rootnode")
    };
    let moves = |&joint: &JointId| {
        model.clips.iter().any(|clip| {
            let (first, scale) = (clip.sample_joint(joint, 0.0), figure.above(joint).scale);
            (1..=16).map(|step| clip.sample_joint(joint, clip.duration() * step as f32 / 16.0)).any(|later| {
                ((later.translation - first.translation) * scale).length() > 0.01 * figure.leg
                    || later.rotation.angle_between(first.rotation) > 0.01
            })
        })
    };
    let (named, moving) = (above.iter().copied().rfind(is_named), above.iter().copied().find(moves));
    if end == End::Target {
        return named.or(moving);
    }
    let stays_near = |_: &JointId| {
        let mut farthest = 0.0_f32;
        each_pose(model, model.clips.iter(), |pose| {
            farthest = farthest.max((figure.pelvis(pose) - figure.origin).with_y(0.0).length());
        });
        let height = figure.model.iter().map(|joint| joint.translation.y - figure.origin.y).fold(figure.leg, f32::max);
        farthest < height
    };
    moving.or_else(|| named.filter(stays_near))
}
