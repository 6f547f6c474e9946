//! What can be read of a game from outside.

use super::Game;
use sinew_rig::{Pose, Skeleton, Transform};

/// One fighter as it is shown at the end of the last tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Seen<'a> {
    /// Its health, stamina, phase and move.
    pub rules: &'a sinew_combat::Fighter,
    /// Whether it is upright, falling or getting up.
    pub state: sinew_ragdoll::State,
    /// What it has ready for use.
    pub arms: super::Arms,
    /// What `pose` is for.
    pub skeleton: &'a Skeleton,
    /// Local to `root`.
    pub pose: &'a Pose,
    /// In world space.
    pub root: Transform,
    /// The grip in world space, if the sword is in its hand. See [`gear`](crate::gear) for sizes and axes.
    pub sword: Option<Transform>,
    /// The centre in world space, if the shield is in its hand.
    pub shield: Option<Transform>,
}

impl Game {
    /// Every fighter, players first.
    pub fn fighters(&self) -> impl ExactSizeIterator<Item = Seen<'_>> {
        self.fighters.iter().map(|fighter| Seen {
            rules: &self.combat[fighter.id],
            state: fighter.ragdoll.state(),
            arms: fighter.arms,
            skeleton: &fighter.kind.character.model.skeleton,
            pose: fighter.ragdoll.pose(),
            root: fighter.ragdoll.root(),
            shield: fighter.holds(0).then_some(fighter.gear[0][0]),
            sword: fighter.holds(1).then_some(fighter.gear[0][1]),
        })
    }
}
