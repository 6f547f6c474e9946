//! Decides which joints of the source turn each joint of the target.

use crate::figure::Figure;
use glam::Vec3;
use sinew_rig::{Finger, Humanoid, JointId, Role, Side};
use std::collections::BTreeMap;

/// Where a joint of the target gets its turn from.
#[derive(Clone, Copy, Debug)]
pub enum Drive {
    /// The yaw of the root's place.
    Root,
    /// A joint of the source.
    Joint(JointId),
    /// A limb bone of the source, taken to point at this second joint, which is not rigidly attached to it.
    Aimed(JointId, JointId),
    /// Part of the way from one joint of the source to another.
    Between(JointId, JointId, f32),
    /// A `bone` of the target, and a `share` of how `other` twists against it about `axis`.
    Twist { bone: JointId, other: JointId, axis: Vec3, share: f32 },
}

pub type Drives = BTreeMap<JointId, Drive>;

pub fn drives(source: &Figure, target: &Figure, chains: &[[Vec<JointId>; 2]]) -> Drives {
    let mut drives = Drives::new();
    drives.extend(target.root.map(|root| (root, Drive::Root)));
    if let (Some(from), Some(onto)) = (&source.humanoid, &target.humanoid) {
        for (role, joint) in onto.iter().filter(|&(role, _)| role == Role::Hips || role >= Role::Head) {
            drives.extend(by_role(source, from, role).map(|drive| (joint, drive)));
        }
        trunk(&Trunk::of(source, from), &Trunk::of(target, onto), &mut drives);
    }
    for [from, onto] in chains {
        spread(&Chain::of(source, from.clone(), None), &Chain::of(target, onto.clone(), None), &mut drives);
    }
    drives
}

fn by_role(source: &Figure, humanoid: &Humanoid, role: Role) -> Option<Drive> {
    if role == Role::Hips {
        return Some(Drive::Joint(source.pelvis_joint));
    }
    let (skeleton, joint) = (&source.skeleton, humanoid.get(role).or_else(|| mitten(humanoid, role))?);
    let limbs = Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]);
    let next = limbs.filter_map(|limb| limb.windows(2).find(|pair| pair[0] == joint).map(|pair| pair[1])).next();
    if let Some(next) = next.filter(|&next| skeleton.parent(next) != Some(joint) || source.sliding.contains(&next)) {
        return Some(Drive::Aimed(joint, next));
    }
    // Where a wrist is followed by a hand, the hand has the whole turn.
    let children: Vec<JointId> = skeleton.children(joint).collect();
    let is_hand = |child: JointId| {
        let (outer, inner) = (skeleton.name(child).to_lowercase(), skeleton.name(joint).to_lowercase());
        inner.contains("wrist") && outer == inner.replace("wrist", "hand")
    };
    Some(Drive::Joint(children.into_iter().find(|&child| is_hand(child)).unwrap_or(joint)))
}

/// The joint of the middle finger that stands in for a missing one of the ring or little finger.
fn mitten(humanoid: &Humanoid, role: Role) -> Option<JointId> {
    let side = role.side()?;
    let knuckle = [Finger::Ring, Finger::Little].iter().find_map(|f| f.roles(side).iter().position(|&r| r == role))?;
    humanoid.get(Finger::Middle.roles(side)[knuckle])
}

/// Joints in a row, and how far along the row the middle of each one's bone is, from 0 to 1.
struct Chain {
    joints: Vec<JointId>,
    middles: Vec<f32>,
}

impl Chain {
    fn of(figure: &Figure, joints: Vec<JointId>, end: Option<Vec3>) -> Self {
        let points: Vec<Vec3> = joints.iter().map(|&joint| figure.at(joint)).chain(end).collect();
        let mut lengths: Vec<f32> =
            points.windows(2).map(|pair| pair[0].distance(pair[1]) + 1e-4 * figure.leg).collect();
        lengths.resize(joints.len(), lengths.last().copied().unwrap_or(1.0));
        let (total, mut before) = (lengths.iter().sum::<f32>(), 0.0);
        let middles = lengths.iter().map(|length| {
            before += length;
            (before - 0.5 * length) / total
        });
        Self { middles: middles.collect(), joints }
    }
}

/// Gives each bone of `onto` the turn that `from` has as far along. The last bones turn alike.
fn spread(from: &Chain, onto: &Chain, drives: &mut Drives) {
    let Some(last) = from.joints.len().checked_sub(1) else { return };
    for (i, (&joint, &middle)) in onto.joints.iter().zip(&onto.middles).enumerate() {
        let next = from.middles.partition_point(|&m| m < middle);
        let drive = match () {
            () if from.joints.len() == onto.joints.len() => Drive::Joint(from.joints[i]),
            () if next > last || i + 1 == onto.joints.len() => Drive::Joint(from.joints[last]),
            () if next == 0 => Drive::Joint(from.joints[0]),
            () => {
                let share = (middle - from.middles[next - 1]) / (from.middles[next] - from.middles[next - 1]);
                Drive::Between(from.joints[next - 1], from.joints[next], share)
            }
        };
        drives.insert(joint, drive);
    }
}

/// A spine joint that carries the thighs counts as pelvis, and a neck joint that carries the arms as chest, so that
/// bending the back or the neck leaves the limbs where they belong.
struct Trunk {
    hips: JointId,
    spine: Chain,
    chest: JointId,
    /// Neck joints that carry the arms.
    yoke: Vec<JointId>,
    neck: Chain,
    head: JointId,
}

impl Trunk {
    fn of(figure: &Figure, humanoid: &Humanoid) -> Self {
        let skeleton = &figure.skeleton;
        let [hips, chest, head] = [Role::Hips, Role::UpperChest, Role::Head].map(|role| humanoid.joint(role));
        let between = |top: JointId, end: JointId, roles: &[Role]| -> Vec<JointId> {
            if skeleton.is_within(end, top) {
                skeleton.joints().filter(|&j| j > top && skeleton.is_within(end, j)).collect()
            } else {
                roles.iter().filter_map(|&role| humanoid.get(role)).collect()
            }
        };
        let mut spine = between(hips, chest, &[Role::Spine, Role::Chest, Role::UpperChest]);
        spine.retain(|&joint| joint == chest || !skeleton.is_within(figure.thighs[0], joint));
        let arms = Side::BOTH.map(|side| humanoid.arm(side)[0]);
        let neck = between(chest, head, &[Role::Neck]).into_iter().filter(|&joint| joint != head);
        let (yoke, neck) = neck.partition(|&joint| skeleton.is_within(arms[0], joint));
        let shoulders = figure.at(arms[0]).midpoint(figure.at(arms[1]));
        let (spine, neck) = (Chain::of(figure, spine, Some(shoulders)), Chain::of(figure, neck, Some(figure.at(head))));
        Self { hips: figure.pelvis_joint, spine, chest, yoke, neck, head }
    }
}

fn trunk(from: &Trunk, onto: &Trunk, drives: &mut Drives) {
    spread(&from.spine, &onto.spine, drives);
    // Below the source's first bone, the bend grows out of the pelvis.
    if from.spine.joints.len() < onto.spine.joints.len() && !from.spine.joints.is_empty() {
        let lower = onto.spine.joints.iter().zip(&onto.spine.middles).filter(|&(&joint, _)| joint != onto.chest);
        for (&joint, middle) in lower.filter(|&(_, &middle)| middle < from.spine.middles[0]) {
            drives.insert(joint, Drive::Between(from.hips, from.spine.joints[0], middle / from.spine.middles[0]));
        }
    }
    drives.extend(onto.yoke.iter().map(|&joint| (joint, Drive::Joint(from.chest))));
    for (&joint, &middle) in onto.neck.joints.iter().zip(&onto.neck.middles) {
        drives.insert(
            joint,
            from.yoke.last().map_or(Drive::Between(from.chest, from.head, middle), |&j| Drive::Joint(j)),
        );
    }
    spread(&from.neck, &onto.neck, drives);
}
