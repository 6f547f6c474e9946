//! Finds the skinned joints that the roles do not move, and the joint that each should follow.

use super::Parents;
use super::names::{BodyNames, Reading, stem};
use glam::Vec3;
use sinew_rig::{Humanoid, JointId, Model, Role};
use std::collections::BTreeMap;

/// Two joints are in one place within this distance. Distances are in leg lengths.
const SAME_PLACE: f32 = 0.02;
/// The top of a second skeleton follows its namesake within this distance; farther off it is another figure's.
const NAMESAKE_REACH: f32 = 0.25;
/// Any other skinned joint follows the nearest bone within this distance, unless it lies on the ground.
const BONE_REACH: f32 = 0.35;
/// The head's bone, which no joint ends.
const HEAD_LENGTH: f32 = 0.25;

/// What the meshes say about a joint.
#[derive(Clone, Copy, Default)]
struct Skin {
    /// It is in a mesh's list of joints, or above one that is.
    listed: bool,
    /// A skin follows it. A rigid mesh may be scenery, so it does not count.
    weighted: bool,
    /// It is weighted, or above a joint that is.
    carries: bool,
}

struct Search<'a> {
    model: &'a Model,
    humanoid: &'a Humanoid,
    leg: f32,
    /// The joints with roles and those between them.
    frame: Vec<JointId>,
    /// Each joint with a role, and one that comes next after it.
    bones: Vec<[JointId; 2]>,
    children: Vec<Vec<JointId>>,
}

/// Gives the joints that copy a namesake, each with that namesake.
pub fn attach(model: &Model, humanoid: &Humanoid, parents: &mut Parents) -> BTreeMap<JointId, JointId> {
    let (skeleton, hips) = (&model.skeleton, humanoid.joint(Role::Hips));
    let skins = skins(model);
    let in_body: Vec<bool> = skeleton.joints().map(|joint| parents.is_within(joint, hips)).collect();
    let mut fixed = vec![false; skeleton.len()];
    humanoid.iter().flat_map(|(_, joint)| parents.upward(joint)).for_each(|joint| fixed[joint.index()] = true);
    let frame = skeleton.joints().filter(|joint| fixed[joint.index()] && in_body[joint.index()]).collect();
    let search = Search::new(model, humanoid, frame);
    let mut by_name: BTreeMap<String, Vec<JointId>> = BTreeMap::new();
    for joint in skeleton.joints().filter(|joint| in_body[joint.index()]) {
        by_name.entry(stem(skeleton.name(joint))).or_default().push(joint);
    }

    let body_names = BodyNames::new(skeleton, &search.frame);
    let is_free = |joint: JointId| !fixed[joint.index()] && skins[joint.index()].carries;
    let read = |joint: JointId| if is_free(joint) { body_names.readings(skeleton.name(joint)) } else { Vec::new() };
    let readings: Vec<Vec<Reading>> = skeleton.joints().map(read).collect();

    let mut copies: BTreeMap<JointId, JointId> = BTreeMap::new();
    // The prefix and suffix of the armature that each joint is known to be in.
    let mut affixes: Vec<Option<&[String; 2]>> = vec![None; skeleton.len()];
    let mut follows = vec![false; skeleton.len()];
    for joint in skeleton.joints().filter(|joint| !fixed[joint.index()] && skins[joint.index()].listed) {
        let skin = skins[joint.index()];
        let parent_follows = skeleton.parent(joint).is_some_and(|parent| follows[parent.index()]);
        let inherited = skeleton.parent(joint).and_then(|parent| affixes[parent.index()]);
        let renamed = search.renamed(joint, &readings, inherited);
        affixes[joint.index()] = renamed.map(|(_, affixes)| affixes).or(inherited);
        let renamed = renamed.map(|(namesake, _)| namesake);
        let leader = if in_body[joint.index()] {
            copies.extend(renamed.map(|namesake| (joint, namesake)));
            renamed.or_else(|| skin.carries.then(|| search.doubled_bone(joint, parent_follows, parents)).flatten())
        } else {
            let namesakes = by_name.get(&stem(skeleton.name(joint)));
            let namesake = namesakes.and_then(|namesakes| search.nearest(joint, namesakes));
            let copied = namesake.filter(|&other| parent_follows || search.distance(joint, other) < NAMESAKE_REACH);
            let copied = copied
                .filter(|&other| renamed.is_none_or(|own| search.distance(joint, other) <= search.distance(joint, own)))
                .or(renamed);
            copies.extend(copied.map(|namesake| (joint, namesake)));
            let coincident = || search.frame.iter().copied().rfind(|&j| search.distance(joint, j) < SAME_PLACE);
            let loose = skin.weighted && !parent_follows && namesake.is_none();
            copied
                .or_else(|| skin.carries.then(coincident).flatten())
                .or_else(|| loose.then(|| search.nearest_bone(joint)).flatten())
        };
        follows[joint.index()] = parent_follows || leader.is_some();
        if let Some(leader) = leader {
            parents.set(joint, leader);
        }
    }
    copies
}

fn skins(model: &Model) -> Vec<Skin> {
    let mut skins = vec![Skin::default(); model.skeleton.len()];
    for mesh in model.meshes_in_scene() {
        for (entry, weight) in mesh.skin().iter().zip(mesh.skin_weights()) {
            if let Some(skin) = skins.get_mut(entry.joint.index()) {
                skin.listed = true;
                skin.weighted |= weight > 0.0 && !mesh.is_rigid();
            }
        }
    }
    for joint in model.skeleton.joints().rev() {
        skins[joint.index()].carries |= skins[joint.index()].weighted;
        let own = skins[joint.index()];
        if let Some(parent) = model.skeleton.parent(joint) {
            skins[parent.index()].listed |= own.listed;
            skins[parent.index()].carries |= own.carries;
        }
    }
    skins
}

impl<'a> Search<'a> {
    fn new(model: &'a Model, humanoid: &'a Humanoid, frame: Vec<JointId>) -> Self {
        let skeleton = &model.skeleton;
        let bones = humanoid.iter().filter_map(|(role, joint)| Some([humanoid.joint(role.parent()?), joint])).collect();
        let mut children = vec![Vec::new(); skeleton.len()];
        for joint in skeleton.joints() {
            skeleton.parent(joint).inspect(|parent| children[parent.index()].push(joint));
        }
        Self { model, humanoid, leg: super::leg_length(skeleton, humanoid), frame, bones, children }
    }

    fn at(&self, joint: JointId) -> Vec3 {
        self.model.skeleton.rest_model().position(joint)
    }

    fn distance(&self, a: JointId, b: JointId) -> f32 {
        self.at(a).distance(self.at(b)) / self.leg
    }

    fn nearest(&self, joint: JointId, among: &[JointId]) -> Option<JointId> {
        among.iter().copied().take(64).min_by(|&a, &b| self.distance(joint, a).total_cmp(&self.distance(joint, b)))
    }

    /// The joint of the body that this one copies under a longer name, and the prefix and suffix that it adds.
    ///
    /// One name proves nothing, since `HeadTop` is no copy of `Head`. So the affixes must be `inherited` from a copy above,
    /// or be shared by a child that copies another joint further out.
    fn renamed<'r>(
        &self,
        joint: JointId,
        readings: &'r [Vec<Reading>],
        inherited: Option<&[String; 2]>,
    ) -> Option<(JointId, &'r [String; 2])> {
        readings[joint.index()].iter().find_map(|reading| {
            let namesake = self.nearest(joint, reading.namesakes)?;
            let continues = |next: &Reading| {
                next.affixes == reading.affixes
                    && next.namesakes != reading.namesakes
                    && next.namesakes.iter().any(|&other| self.model.skeleton.is_within(other, namesake))
            };
            let mut below = self.children[joint.index()].iter().flat_map(|child| &readings[child.index()]);
            // Of several namesakes, as numbered spine bones are, only a near one will do.
            let near = self.distance(joint, namesake) < NAMESAKE_REACH;
            let inherits = inherited == Some(&reading.affixes) && (near || reading.namesakes.len() == 1);
            (inherits || near && below.any(continues)).then_some((namesake, &reading.affixes))
        })
    }

    /// The joint with a role that this one doubles within the body: both start in one place and, unless this continues
    /// such a chain, end in one place. A skirt bone that only starts at the thigh is no double.
    fn doubled_bone(&self, joint: JointId, continues: bool, parents: &Parents) -> Option<JointId> {
        let same = |a: JointId, b: JointId| self.distance(a, b) < SAME_PLACE;
        let ends_alike = |start: JointId| {
            let mut ends = self.bones.iter().filter(|bone| bone[0] == start && !same(start, bone[1]));
            ends.any(|bone| self.children[joint.index()].iter().any(|&child| same(child, bone[1])))
        };
        let starts = self.humanoid.iter().map(|(_, start)| start).filter(|&start| same(joint, start));
        starts.filter(|&start| !parents.is_within(joint, start) && (continues || ends_alike(start))).last()
    }

    fn nearest_bone(&self, joint: JointId) -> Option<JointId> {
        let (point, role) = (self.at(joint), |role: Role| self.humanoid.joint(role));
        let up = (self.at(role(Role::Head)) - self.at(role(Role::LeftFoot))).normalize_or(Vec3::Y);
        let head = (role(Role::Head), self.at(role(Role::Head)) + up * HEAD_LENGTH * self.leg);
        let gap = |(start, end): (JointId, Vec3)| {
            let (offset, bone) = (point - self.at(start), end - self.at(start));
            let along = (offset.dot(bone) / bone.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            (offset.distance(bone * along) / self.leg, start)
        };
        // A joint's own place comes first, so that what lies beyond a hand follows the hand and not the forearm.
        let tips = self.humanoid.iter().map(|(_, joint)| (joint, self.at(joint)));
        let bones = tips.chain([head]).chain(self.bones.iter().map(|bone| (bone[0], self.at(bone[1]))));
        let (gap, bone) = bones.map(gap).reduce(|a, b| if b.0 < a.0 - 1e-4 { b } else { a })?;
        let above_ankles = (point - self.at(role(Role::LeftFoot))).dot(up) > -SAME_PLACE * self.leg;
        (gap < BONE_REACH && above_ankles).then_some(bone)
    }
}
