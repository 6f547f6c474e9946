//! What happened.

use glam::Vec3;

use crate::{Action, Contact, Explosion, FighterId, MatchResult, MoveId, PowerUp};

/// What a contact came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Outcome {
    /// It struck a body. The move plays on and may chain.
    Hit,
    /// It passed through a dodging fighter. The move plays on.
    Dodged,
    /// It met a shield or a blade. The attacker recoils briefly, and the defender pays stamina.
    Block,
    /// It met a guard that had just been raised, or a strike of higher priority. The attacker recoils and is open.
    Parry,
    /// It met a strike of the same priority, and both recoil; or of a lower one, and plays on with its blow spent.
    Clash,
    /// It met the world. The attacker recoils for longest.
    World,
}

/// A contact that counted, and its result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Blow {
    /// What touched what, where and when.
    pub contact: Contact,
    /// What it came to.
    pub outcome: Outcome,
    /// Who is credited with it.
    pub credit: Option<FighterId>,
    /// Damage done to the target.
    pub damage: f32,
    /// To apply to the target at the contact's point, in N·s and world space.
    pub impulse: Vec3,
    /// How hard it was, from 0 to 1, for hit-stop, shake and sound.
    pub severity: f32,
    /// Whether it broke the target's poise.
    pub poise_broken: bool,
    /// Whether it broke the target's guard.
    pub guard_broken: bool,
    /// Whether it killed the target.
    pub lethal: bool,
    /// If it stopped a held weapon, the clock of the attacker's move at the contact, in seconds.
    pub stopped_at: Option<f32>,
}

/// Something that effects, sound or the HUD may want to show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Event {
    /// A move began. [`Fighter::combo`](crate::Fighter::combo) counts it.
    MoveStarted(FighterId, MoveId),
    /// A move played to its end.
    MoveFinished(FighterId, MoveId),
    /// A move was cut short, by a cancel, a blow or a fall.
    MoveInterrupted(FighterId, MoveId),
    /// A move was cancelled by [`Action::Feint`].
    Feinted(FighterId, MoveId),
    /// A strike's weapon can now hit.
    WindowOpened(FighterId, MoveId),
    /// It no longer can. There is exactly one for each [`WindowOpened`](Self::WindowOpened), whatever ends it.
    WindowClosed(FighterId, MoveId),
    /// A strike's window ran out, and it had touched nothing.
    Missed(FighterId, MoveId),
    /// Now is the time to launch the arrow or the object.
    Released(FighterId, MoveId),
    /// A chain of this many strikes, two or more, is over.
    ComboEnded(FighterId, u32),
    /// A press was dropped for lack of stamina.
    Exhausted(FighterId, Action),
    /// The guard went up.
    GuardRaised(FighterId),
    /// The guard came down, for whatever reason.
    GuardLowered(FighterId),
    /// A contact counted.
    Blow(Blow),
    /// A block took the last of the fighter's stamina.
    GuardBroken(FighterId),
    /// The fighter's poise ran out.
    PoiseBroken(FighterId),
    /// The fighter was set down.
    Down(FighterId),
    /// The fighter was set up again.
    Up(FighterId),
    /// The fighter died, and who is credited with it.
    Died(FighterId, Option<FighterId>),
    /// The fighter was revived.
    Revived(FighterId),
    /// The fighter was healed by this much.
    Healed(FighterId, f32),
    /// A blast went off.
    Exploded(Explosion),
    /// A power-up was granted.
    PowerUpStarted(FighterId, PowerUp),
    /// It ran out.
    PowerUpEnded(FighterId, PowerUp),
    /// The match is over.
    MatchEnded(MatchResult),
}
