//! A kind of fighter: all that is worked out once, and shared by every fighter of that kind.

mod assemble;
mod body;
mod builder;
mod bulk;
mod casting;
mod choice;
#[cfg(feature = "ron")]
mod file;
mod frames;
mod gear;
mod graph;
mod hold;
mod library;
mod moves;
mod props;
mod strike;

pub use builder::KindBuilder;
#[cfg(feature = "ron")]
pub use file::FighterFile;
pub use moves::Attack;

pub(crate) use body::{Body, ROOT};
#[cfg(feature = "starter")]
pub(crate) use casting::mismatch;
pub(crate) use choice::{Centers, Choice, Marks, mark};
pub(crate) use frames::Frames;
pub(crate) use gear::{Gear, Hands, Striker};
pub(crate) use graph::{CONTACT_CURVES, HIPS_CURVE, STEP_MARKS};
pub(crate) use hold::{Holding, hold};
pub(crate) use moves::Role;
pub(crate) use strike::{Bend, Solution, Strike};

use crate::{Asset, ClipInfo, Form, Loadout, Stats};
use sinew_anim_graph::{Graph, GraphDef, MontageId};
use sinew_combat::{FighterDef, MoveSet, Rules};
use sinew_ragdoll::RagdollDef;
use sinew_rig::glam::Vec3;
use sinew_rig::{Humanoid, Model, Pose};
use std::fmt;
use std::sync::Arc;

/// A character with its clips and loadouts, ready to be spawned any number of times. It is immutable, and cheap to clone.
#[derive(Clone)]
pub struct Kind(pub(crate) Arc<Data>);

pub(crate) struct Data {
    pub body: Body,
    pub stats: Stats,
    pub rules: FighterDef,
    /// At a walk, a run and a sprint, in m/s.
    pub speeds: [f32; 3],
    pub clips: Vec<ClipInfo>,
    /// One for each loadout.
    pub arms: Vec<Arms>,
    pub graph: Graph,
    pub handles: graph::Handles,
    pub reactions: Reactions,
    /// The clip that each place in the blend space was made from, and the one at its middle.
    pub gaits: Vec<(Vec3, usize)>,
    pub idle: usize,
    graph_def: GraphDef,
    #[cfg(feature = "ron")]
    recipe: file::Recipe,
}

/// A loadout with all that goes with it.
pub(crate) struct Arms {
    pub loadout: Loadout,
    pub hands: Hands,
    pub moves: moves::Moves,
    /// In the order of the moves.
    pub montages: Vec<MontageId>,
    pub draw: Option<Draw>,
    /// The index of the clip that it guards in.
    pub guard_clip: Option<usize>,
}

/// A montage that is no move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reaction {
    pub montage: MontageId,
    /// Its clip's index.
    pub entry: usize,
    /// In seconds of the clip.
    pub duration: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw {
    pub clip: Reaction,
    /// When the hands take hold, in seconds of the clip.
    pub taken: f32,
}

pub(crate) struct Reactions {
    pub hits: Vec<Reaction>,
    pub stagger: Option<Reaction>,
    pub deaths: Vec<Reaction>,
    /// From the front and from the back.
    pub get_ups: [GetUp; 2],
}

pub(crate) struct GetUp {
    pub clip: Option<Reaction>,
    pub first: Pose,
}

impl Arms {
    /// The weapon's mass for each hand on it, as for a man, in kilograms. It sets the speed and the cost of strikes.
    pub fn heft(&self) -> f32 {
        let items = [&self.loadout.right, &self.loadout.left].into_iter().flatten();
        let weapon = items.into_iter().find(|item| matches!(item.form, Form::Weapon { .. }));
        weapon.map_or(Rules::default().usual_weapon_mass, |item| {
            item.mass / if item.second_hand().is_some() { 2.0 } else { 1.0 }
        })
    }
}

impl Kind {
    /// Starts from a humanoid: a [`Model`], or an [`Asset`] so that messages can name its file.
    pub fn builder(character: impl Into<Asset>) -> KindBuilder {
        KindBuilder::new(character.into())
    }

    /// What to draw: the figure at its size, standing on y = 0 and facing +Z, under a root joint of its own. Poses are for
    /// its skeleton. It has no clips, and its warnings are those of every file that the kind was built from.
    pub fn model(&self) -> &Model {
        &self.0.body.model
    }

    /// The roles of the model's joints.
    pub fn humanoid(&self) -> &Humanoid {
        &self.0.body.humanoid
    }

    /// Where the hand on `side` holds things: a joint, and an [`Item`](crate::Item)'s space in that joint's.
    pub fn fist(&self, side: sinew_rig::Side) -> (sinew_rig::JointId, sinew_rig::Transform) {
        let fist: body::Mount = self.0.body.fists[side as usize];
        (fist.joint, fist.offset)
    }

    /// In metres.
    pub fn height(&self) -> f32 {
        self.0.body.height
    }

    /// In kilograms.
    pub fn mass(&self) -> f32 {
        self.0.body.mass
    }

    /// The radius of its mover's capsule, in metres.
    pub fn radius(&self) -> f32 {
        self.0.body.radius
    }

    /// Its speeds at a walk, a run and a sprint, in m/s.
    pub fn speeds(&self) -> [f32; 3] {
        self.0.speeds
    }

    /// Its numbers as they were given, before scaling.
    pub fn stats(&self) -> &Stats {
        &self.0.stats
    }

    /// What was found in each clip: the user's in the order given, and then the starter clips that were considered.
    pub fn clips(&self) -> &[ClipInfo] {
        &self.0.clips
    }

    /// Its loadouts, as they were given.
    pub fn loadouts(&self) -> impl ExactSizeIterator<Item = &Loadout> + Clone {
        self.0.arms.iter().map(|arms| &arms.loadout)
    }

    /// The attacks of the loadout with this index; none if there is no such loadout.
    pub fn attacks(&self, loadout: usize) -> &[Attack] {
        self.0.arms.get(loadout).map_or(&[], |arms| &arms.moves.attacks)
    }

    /// The move set of the loadout with this index.
    pub fn move_set(&self, loadout: usize) -> Option<&MoveSet> {
        self.0.arms.get(loadout).map(|arms| &arms.moves.set)
    }

    /// Its animation graph.
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// What that graph was built from: a start for a hand-made one.
    pub fn graph_def(&self) -> &GraphDef {
        &self.0.graph_def
    }

    /// Its bodies, which are also its hurt shapes.
    pub fn ragdoll(&self) -> &RagdollDef {
        &self.0.body.ragdoll
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loadouts: Vec<&str> = self.loadouts().map(|loadout| loadout.name.as_str()).collect();
        f.debug_struct("Kind")
            .field("height", &self.height())
            .field("mass", &self.mass())
            .field("loadouts", &loadouts)
            .finish_non_exhaustive()
    }
}
