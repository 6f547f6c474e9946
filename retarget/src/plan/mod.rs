//! Works out once how each joint of the target follows the source.
//!
//! Everything is a *turn*: a joint's rotation in model space, away from the figure's reference pose. The two reference
//! poses show the same posture, so equal turns give equal bone directions whatever the bones' own axes are.

mod clearance;
mod followers;
mod limbs;
mod pairs;
mod travel;
mod turns;
mod twin;

pub use limbs::{Footing, Limbs};
pub use travel::{Place, Travel};

use crate::figure::Figure;
use crate::hierarchy::{self, Reparent};
use crate::{End, Error, Settings};
use followers::Pin;
use glam::{Quat, Vec3};
use sinew_rig::{JointId, Model, Pose, Skeleton};
use turns::Turns;
use twin::Twin;

/// What rests a lying figure on the floor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lift {
    /// How far the body is raised, in metres.
    pub height: f32,
    /// From 0 on its feet to 1 on the floor.
    pub lying: f32,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub source: Figure,
    pub target: Figure,
    pub travel: Travel,
    pub limbs: Option<Limbs>,
    turns: Turns,
    twin: Option<Twin>,
    /// The way back to the target's own hierarchy, where `target` has another.
    restore: Option<Reparent>,
    /// Control bones, which follow the result of IK.
    controls: Vec<Pin>,
}

impl Plan {
    pub fn new(source: &Model, target: &Model, settings: &Settings) -> Result<Self, Error> {
        let (map, ends) = (&settings.map, [(End::Source, source), (End::Target, target)]);
        let mut chains: Vec<[Vec<JointId>; 2]> = Vec::new();
        for (i, names) in map.chains.iter().enumerate() {
            if names.iter().any(Vec::is_empty) {
                return Err(Error::invalid(
                    format!("chain {i}"),
                    "it needs a joint of the source and one of the target",
                ));
            }
            let [from, onto] = ends.map(|(end, model)| {
                let joint = |name| model.skeleton.joint(name).map_err(|error| Error::Model { end, error });
                names[end as usize].iter().map(joint).collect::<Result<Vec<_>, _>>()
            });
            chains.push([from?, onto?]);
        }
        let model = target;
        let (source, mut target) = match ends.map(|(end, model)| map.humanoid(end, model)) {
            [Ok(from), Ok(onto)] => {
                (Figure::humanoid(source, from, End::Source)?, Figure::humanoid(target, onto, End::Target)?)
            }
            _ if map.is_for_creatures() => {
                ends.map(|(end, model)| Figure::creature(model, chains[0][end as usize][0], end)).into()
            }
            [Err(error), _] | [_, Err(error)] => return Err(error),
        };
        let twin = Twin::find(&source, &target).filter(|_| *map == crate::Map::new());
        let roles = target.humanoid.as_ref().filter(|_| twin.is_none());
        let mut restore = None;
        if let Some((connected, back)) = roles.map(|roles| hierarchy::connect(model, roles)).transpose()?.flatten() {
            target = Figure::humanoid(&connected, crate::Map::new().humanoid(End::Target, &connected)?, End::Target)?;
            let forward = back.reversed();
            chains.iter_mut().flat_map(|chain| &mut chain[1]).for_each(|joint| *joint = forward.joint(*joint));
            restore = Some(back);
        }
        let travel = Travel::new(&source, &target, settings.in_place);
        let mut drives = pairs::drives(&source, &target, &chains);
        followers::add_twists(&target, &mut drives);
        let limbs = match settings.ik {
            _ if twin.is_some() => None,
            Some(true) => Some(Limbs::new(&source, &target, &travel, true)?),
            Some(false) => None,
            None => Limbs::new(&source, &target, &travel, false).ok(),
        };
        Ok(Self {
            limbs,
            restore,
            controls: followers::controls(&target, &drives),
            turns: Turns::new(&source, &target, &drives, travel.facing)?,
            twin,
            travel,
            source,
            target,
        })
    }

    /// The target's own skeleton.
    pub fn target_skeleton(&self) -> &Skeleton {
        self.restore.as_ref().map_or(&self.target.skeleton, |restore| &restore.onto)
    }

    /// A joint of the `target` figure in the target's own skeleton.
    pub fn target_joint(&self, joint: JointId) -> JointId {
        self.restore.as_ref().map_or(joint, |restore| restore.joint(joint))
    }

    /// Whether all that follows the body is under this joint of the target's own skeleton.
    pub fn holds_followers(&self, top: JointId) -> bool {
        self.restore.as_ref().is_none_or(|restore| restore.stays_within(top))
    }

    /// Whether both are one rig, whose poses are only copied.
    pub fn is_copy(&self) -> bool {
        self.twin.is_some()
    }

    /// Poses the target with its root at `place`. `holds` turns IK on, and moves each foot's goal. Both poses must fit
    /// their skeletons.
    pub fn pose(&self, from: &Pose, onto: &mut Pose, place: Place, holds: Option<[Vec3; 2]>, lift: Lift) {
        self.pose_figure(from, onto, place, holds, lift);
        if let Some(restore) = &self.restore {
            restore.apply(onto);
        }
    }

    /// As [`Plan::pose`], in the hierarchy of the `target` figure.
    pub fn pose_figure(&self, from: &Pose, onto: &mut Pose, place: Place, holds: Option<[Vec3; 2]>, lift: Lift) {
        let Self { source, target, travel, .. } = self;
        let _ = onto.copy_from(&target.reference);
        if let Some(twin) = &self.twin {
            return twin.pose(self, from, onto, place);
        }
        let shift = travel.shift(place);
        let hips: Quat = self.turns.pose(source, from, onto, place.yaw);
        if let Some(root) = target.root {
            let _ = onto.set_model_position(&target.skeleton, root, place.position + shift);
        }
        let position = travel.point(source.pelvis(from)) + shift + hips * travel.hips_offset + Vec3::Y * lift.height;
        let _ = onto.set_model_position(&target.skeleton, target.hips, position);
        if let Some((limbs, holds)) = self.limbs.as_ref().zip(holds) {
            limbs.solve(self, from, onto, holds.map(|hold| hold + shift), lift);
        }
        if lift.lying > 0.0 {
            clearance::raise_limbs(target, onto, lift.lying);
        }
        self.controls.iter().for_each(|pin| pin.hold(target, onto));
    }
}

/// Moves a figure's control bones to its hands and feet.
pub fn hold_controls(figure: &Figure, pose: &mut Pose) {
    followers::controls(figure, &pairs::Drives::new()).iter().for_each(|pin| pin.hold(figure, pose));
}
