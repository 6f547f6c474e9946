//! What happens in a fight.

use crate::Limb;
use sinew_combat::{MatchResult, Material, Outcome};
use sinew_ragdoll::BodyPart;
use sinew_rig::Side;
use sinew_rig::glam::Vec3;

/// Names a fighter in its [`Fight`](crate::Fight). Once that fighter is despawned, its id names nobody ever again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FighterId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl FighterId {
    /// For a list that runs beside the fighters. Indices count from 0, and a despawned fighter's is used again.
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub(crate) fn in_rules(self) -> sinew_combat::FighterId {
        sinew_combat::FighterId(self.index)
    }
}

/// What dealt a blow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// A fighter's limb, or what it holds.
    Strike(Limb),
    /// An arrow of this many kilograms.
    Arrow(f32),
    /// An object that physics has thrown at the fighter, and whose push it has already delivered.
    Thrown(Material),
    /// The attacker's body or hands. It pushes, and does no damage.
    Shove,
    /// A moving part of the level, or the ground at the end of a fall, with this many kilograms taking part.
    Trap(f32),
    /// Fire or the like: this much damage, with no push.
    Hazard(f32),
    /// A blast.
    Explosion,
}

/// What took a blow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Struck {
    /// One of the target's bodies: its index in the ragdoll, and what it is.
    Body(usize, BodyPart),
    /// The shield, or the bare forearm, on this side.
    Shield(Side),
    /// The weapon in this hand.
    Weapon(Side),
    /// A wall or the floor.
    Level,
}

/// A contact that counted, and its result. Vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blow {
    /// Who is credited with it.
    pub attacker: Option<FighterId>,
    /// Who took it.
    pub target: Option<FighterId>,
    /// What dealt it.
    pub cause: Cause,
    /// What took it.
    pub struck: Struck,
    /// What it came to.
    pub outcome: Outcome,
    /// In metres.
    pub point: Vec3,
    /// Out of what was struck.
    pub normal: Vec3,
    /// Of what struck, less that of what was struck, in m/s.
    pub velocity: Vec3,
    /// Given to the target, in N·s.
    pub impulse: Vec3,
    /// Health taken from the target.
    pub damage: f32,
    /// From 0 to 1, for hit-stop, shake and sound.
    pub severity: f32,
    /// Whether it broke the target's poise.
    pub poise_broken: bool,
    /// Whether it broke the target's guard.
    pub guard_broken: bool,
    /// Whether it killed the target.
    pub lethal: bool,
}

/// A blow from something of yours, for [`Fight::hurt`](crate::Fight::hurt). Vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Harm {
    /// Anything but a strike or an explosion.
    pub cause: Cause,
    /// Who is behind it. A shove needs somebody.
    pub by: Option<FighterId>,
    /// The index of the ragdoll's body that takes it.
    pub body: usize,
    /// In metres.
    pub point: Vec3,
    /// Of what strikes, less that of the fighter, in m/s.
    pub velocity: Vec3,
}

/// Something that effects, sound or the HUD may want to show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The clip with this index in [`Kind::clips`](crate::Kind::clips) began: a move or a reaction, or the idle or the gait
    /// that now shows most.
    Played(FighterId, usize),
    /// An attack's first window opened.
    Swung(FighterId),
    /// Its last window closed, and it had touched nothing.
    Missed(FighterId),
    /// An attack was broken off by a feint.
    Feinted(FighterId),
    /// A press was dropped for lack of stamina.
    Exhausted(FighterId),
    /// A contact counted.
    Blow(Blow),
    /// An arrow left the bow.
    Shot(FighterId),
    /// A grenade left the hand.
    Threw(FighterId),
    /// A blast went off.
    #[non_exhaustive]
    Exploded {
        /// In world space.
        center: Vec3,
        /// In metres.
        radius: f32,
    },
    /// A foot came down.
    Stepped(FighterId, Side),
    /// The fighter lost its feet.
    Fell(FighterId),
    /// It is on them again.
    GotUp(FighterId),
    /// The fighter died, and who is credited with it.
    Died(FighterId, Option<FighterId>),
    /// Anything else that its ragdoll reports, such as the impact of a prop.
    Body(FighterId, sinew_ragdoll::Event),
    /// The match is over. Under the default rules it never is.
    MatchEnded(MatchResult),
}
