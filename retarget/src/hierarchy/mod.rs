//! Gives any humanoid the hierarchy that IK and ragdolls assume.

mod align;
mod followers;
mod names;
mod reparent;

pub(crate) use reparent::Reparent;

use crate::{End, Error, Map};
use sinew_rig::{Humanoid, JointId, Model, Pose, Role, Side, Skeleton};

/// An equivalent model in which every joint with a role hangs from that of its parent role, and posing those joints
/// moves all the skin. Its `humanoid` is filled in, and [`standard_form`](crate::standard_form) starts with this call.
///
/// Limbs under the root and a trunk above the hips are reparented. A second skeleton, a coat's armature and a second
/// leg chain are hung joint by joint under the joints that they copy, and any other skinned joint on the figure under
/// the nearest bone. Missing hands, feet and hips are added as by [`Model::with_humanoid`]. In model space every clip stays
/// as it was, and so does the rest pose, except that a copied limb which points elsewhere is laid along the body's. Joints
/// keep their names, but their ids may change.
pub fn with_standard_hierarchy(model: &Model) -> Result<Model, Error> {
    let mut model = model.with_humanoid()?;
    let humanoid = Map::new().overridden(End::Target, &model)?;
    if let Some((connected, _)) = connect(&model, &humanoid)? {
        model = connected;
    }
    Ok(model)
}

/// The model in the standard hierarchy and the way back for its poses; `None` if it has that hierarchy already.
pub(crate) fn connect(model: &Model, humanoid: &Humanoid) -> Result<Option<(Model, Reparent)>, Error> {
    let old = &model.skeleton;
    let mut parents = Parents(old.joints().map(|joint| old.parent(joint)).collect());
    parents.join_roles(humanoid);
    let copies = followers::attach(model, humanoid, &mut parents);
    if old.joints().all(|joint| parents.of(joint) == old.parent(joint)) {
        return Ok(None);
    }
    let aligned = |pose: &Pose| align::aligned(old, pose, &copies, leg_length(old, humanoid));
    let (skeleton, ids) = parents.skeleton(old, &aligned(old.rest_pose()))?;
    let forward = Reparent::new(old, &skeleton, ids);
    let carry = |from: &Pose, onto: &mut Pose| {
        let _ = onto.copy_from(from);
        forward.apply(onto);
    };
    let mut connected = model.with_skeleton(skeleton, |joint| forward.joint(joint), carry)?;
    // A posed figure is straightened from its bind pose, so the copies must fit there too.
    if let Some((from, onto)) = model.bind_pose.as_ref().zip(connected.bind_pose.as_mut()) {
        carry(&aligned(from), onto);
    }
    let roles = humanoid.iter().map(|(role, joint)| (role, forward.joint(joint)));
    connected.humanoid = Some(Humanoid::new(&connected.skeleton, roles)?);
    Ok(Some((connected, forward.reversed())))
}

/// Thigh and shin together, in metres.
fn leg_length(skeleton: &Skeleton, humanoid: &Humanoid) -> f32 {
    let [hip, knee, ankle] = humanoid.leg(Side::Left).map(|joint| skeleton.rest_model().position(joint));
    hip.distance(knee) + knee.distance(ankle)
}

/// The parent of each joint, by its old id. It never has a loop.
struct Parents(Vec<Option<JointId>>);

impl Parents {
    fn of(&self, joint: JointId) -> Option<JointId> {
        self.0[joint.index()]
    }

    /// The joint, then its ancestors.
    fn upward(&self, joint: JointId) -> impl Iterator<Item = JointId> + '_ {
        std::iter::successors(Some(joint), |&joint| self.of(joint))
    }

    fn is_within(&self, joint: JointId, top: JointId) -> bool {
        self.upward(joint).any(|joint| joint == top)
    }

    /// Does nothing if `parent` hangs from `joint`.
    fn set(&mut self, joint: JointId, parent: JointId) {
        if !self.is_within(parent, joint) {
            self.0[joint.index()] = Some(parent);
        }
    }

    fn join_roles(&mut self, humanoid: &Humanoid) {
        let [hips, spine] = [Role::Hips, Role::Spine].map(|role| humanoid.joint(role));
        if self.is_within(hips, spine) {
            self.0[hips.index()] = self.of(spine);
            self.set(spine, hips);
            // Legs that turned with the one trunk bone now turn with the hips.
            for thigh in [Role::LeftUpperLeg, Role::RightUpperLeg].map(|role| humanoid.joint(role)) {
                if self.is_within(thigh, spine) {
                    self.set(thigh, hips);
                }
            }
        }
        for (role, joint) in humanoid.iter() {
            let anchor = role.parent().map(|parent| humanoid.joint(parent));
            if let Some(anchor) = anchor.filter(|&anchor| !self.is_within(joint, anchor)) {
                self.set(joint, anchor);
            }
        }
    }

    /// The skeleton with these parents that rests in `pose`, in the old order as far as parents can come first, and each joint's new id.
    fn skeleton(&self, old: &Skeleton, pose: &Pose) -> Result<(Skeleton, Vec<JointId>), Error> {
        let rest = crate::math::model_transforms(old, pose);
        let (mut builder, mut ids) = (Skeleton::builder(), vec![None; old.len()]);
        for joint in old.joints() {
            let waiting: Vec<JointId> = self.upward(joint).take_while(|joint| ids[joint.index()].is_none()).collect();
            for joint in waiting.into_iter().rev() {
                let (parent, model) = (self.of(joint), rest[joint.index()]);
                let local = match parent {
                    _ if parent == old.parent(joint) => pose.get(joint),
                    Some(parent) => rest[parent.index()].inverse() * model,
                    None => model,
                };
                let parent = parent.and_then(|parent| ids[parent.index()]);
                ids[joint.index()] = Some(builder.joint(old.name(joint), parent, local));
            }
        }
        let ids: Vec<JointId> = ids.into_iter().flatten().collect();
        old.sockets().iter().for_each(|socket| builder.socket(&socket.name, ids[socket.joint.index()], socket.offset));
        Ok((builder.build()?, ids))
    }
}
