//! Works out once how each joint of the target follows the source.
//!
//! Everything is a *turn*: a joint's rotation in model space, away from the figure's reference pose. The two reference
//! poses show the same posture, so equal turns give equal bone directions whatever the bones' own axes are.

mod followers;
mod limbs;
mod pairs;
mod travel;
mod turns;
mod twin;

pub use limbs::{Footing, Limbs};
pub use travel::{Place, Travel};

use crate::figure::Figure;
use crate::{End, Error, Settings};
use followers::Pin;
use glam::{Quat, Vec3};
use sinew_rig::{JointId, Model, Pose};
use turns::Turns;
use twin::Twin;

#[derive(Clone, Debug)]
pub struct Plan {
    pub source: Figure,
    pub target: Figure,
    pub travel: Travel,
    pub limbs: Option<Limbs>,
    turns: Turns,
    twin: Option<Twin>,
    /// Detached parts of the body, which IK needs in place.
    detached: Vec<Pin>,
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
        let (source, target) = match ends.map(|(end, model)| map.humanoid(end, model)) {
            [Ok(from), Ok(onto)] => {
                (Figure::humanoid(source, from, End::Source)?, Figure::humanoid(target, onto, End::Target)?)
            }
            _ if map.is_for_creatures() => {
                ends.map(|(end, model)| Figure::creature(model, chains[0][end as usize][0], end)).into()
            }
            [Err(error), _] | [_, Err(error)] => return Err(error),
        };
        let travel = Travel::new(&source, &target, settings.in_place);
        let mut drives = pairs::drives(&source, &target, &chains);
        followers::add_twists(&target, &mut drives);
        let twin = Twin::find(&source, &target).filter(|_| *map == crate::Map::new());
        Ok(Self {
            limbs: (settings.ik && twin.is_none()).then(|| Limbs::new(&source, &target, &travel)).transpose()?,
            detached: followers::detached(&target),
            controls: followers::controls(&target, &drives),
            turns: Turns::new(&source, &target, &drives, travel.facing)?,
            twin,
            travel,
            source,
            target,
        })
    }

    /// Poses the target with its root at `place`. `holds` moves each foot's IK goal. Both poses must fit their skeletons.
    pub fn pose(&self, from: &Pose, onto: &mut Pose, place: Place, holds: [Vec3; 2]) {
        let Self { source, target, travel, .. } = self;
        onto.copy_from(&target.reference);
        if let Some(twin) = &self.twin {
            return twin.pose(self, from, onto, place);
        }
        let shift = travel.shift(place);
        let hips: Quat = self.turns.pose(source, from, onto, place.yaw);
        if let Some(root) = target.root {
            onto.set_model_position(&target.skeleton, root, place.position + shift);
        }
        let position = travel.point(source.pelvis(from)) + shift + hips * travel.hips_offset;
        onto.set_model_position(&target.skeleton, target.hips, position);
        self.detached.iter().for_each(|pin| pin.hold(target, onto));
        if let Some(limbs) = &self.limbs {
            limbs.solve(self, from, onto, holds.map(|hold| hold + shift));
        }
        self.controls.iter().for_each(|pin| pin.hold(target, onto));
    }
}

/// Moves a figure's control bones to its hands and feet.
pub fn hold_controls(figure: &Figure, pose: &mut Pose) {
    followers::controls(figure, &pairs::Drives::new()).iter().for_each(|pin| pin.hold(figure, pose));
}
