//! What a player or a bot asks of a fighter.

use sinew_combat::Action;
use sinew_rig::glam::Vec3;

/// How fast to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// In any direction, still facing the opponent when locked on.
    #[default]
    Walk,
    /// Facing the way of travel.
    Run,
    /// The same, faster.
    Sprint,
}

/// What a fighter has in its hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub enum Arms {
    /// Everything is put away.
    Nothing,
    /// It guards with the shield.
    SwordAndShield,
    /// It guards with the blade.
    Sword,
    /// A light attack shoots at the chest, and a heavy one at the legs.
    Bow,
    /// Incendiary grenades, taken from the belt as they are thrown.
    Grenades,
}

/// One fighter's input for one tick. The default stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// The way to go along the ground in world space, of length up to 1.
    pub travel: Vec3,
    /// The speed at length 1.
    pub pace: Pace,
    /// Whether to face the nearest opponent and aim attacks at them.
    pub lock_on: bool,
    /// A button that went down since the last tick.
    pub press: Option<Action>,
    /// Whether the guard is held.
    pub guard: bool,
    /// Asks for other arms, which it takes up once it is free, if it carries them.
    pub arms: Option<Arms>,
    /// The point in world space to face, shoot or throw at, when not locked on.
    pub aim: Option<Vec3>,
}
