//! What makes a large battle cheap: ragdolls in small worlds that step side by side, hurt shapes only near a swing,
//! and fewer poses far from whoever is watching.

use super::level::Block;
use super::{Game, Level, World};
use sinew_rig::glam::Vec3;
use std::sync::Arc;

/// Fighters whose ragdolls share a physics world. They start side by side. Ragdolls of different worlds pass through
/// each other, but blades and character controllers meet everyone.
pub(super) const WARD: usize = 32;
/// No blade reaches a body whose root is farther from its own than this, in metres.
const REACH: f32 = 3.5;
/// Fighters are posed in every tick from this many seconds before a blade can strike them.
const WARNING: f32 = 0.1;
/// A far fighter to whom nothing is happening is posed once in this many ticks.
const FAR_TICKS: usize = 4;

/// How much work a fighter gets in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Its rules and its graph run on, but it is neither posed nor moved.
    Skipped,
    /// Nothing can strike it, so it has no hurt shapes.
    Posed,
    Full,
}

#[derive(Clone)]
pub(super) struct Crowd {
    /// What each ward's ragdolls stand on.
    ground: Arc<Level>,
    /// The ragdolls of each [`WARD`] fighters in turn.
    pub wards: Vec<World>,
    /// Fighters within `near` metres of `focus` are posed in every tick.
    focus: Vec3,
    near: f32,
}

impl Crowd {
    /// On flat ground made of this block, watched from the origin.
    pub fn new(ground: Block) -> Self {
        let ground = Arc::new(Level { spawns: Vec::new(), open_radius: 0.0, blocks: vec![ground] });
        Self { ground, wards: Vec::new(), focus: Vec3::ZERO, near: Game::NEAR }
    }

    /// The world for the ragdoll of the next fighter, whose index this is.
    pub fn admit(&mut self, index: usize) -> &mut World {
        self.wards.resize_with(index / WARD + 1, || World(self.ground.world()));
        &mut self.wards[index / WARD]
    }
}

impl Game {
    /// How far from the focus of a battle its fighters are posed in every tick, in metres, unless it is set.
    pub const NEAR: f32 = 20.0;

    /// Says where a [`battle`](Self::battle) is watched from, in world space. Beyond `near` metres, fighters are posed
    /// at 15 Hz while no blow or fall is near them, with no IK for feet or gaze, and a block does not wake their
    /// ragdolls. This is input: a replay must give the same.
    pub fn set_focus(&mut self, focus: Vec3, near: f32) {
        if let Some(crowd) = &mut self.crowd {
            (crowd.focus, crowd.near) = (focus, near);
        }
    }

    /// Gives each fighter of a crowd its [`Detail`], once the rules have said whose blade is about to strike.
    pub(super) fn choose_detail(&mut self) {
        let Some(crowd) = &self.crowd else { return };
        let super::Scratch { strips, details, .. } = &mut self.scratch;
        details.clear();
        details.extend(self.fighters.iter_mut().enumerate().map(|(index, fighter)| {
            fighter.far = fighter.position().distance(crowd.focus) > crowd.near;
            let due = (self.summary.ticks as usize + index).is_multiple_of(FAR_TICKS);
            let busy = fighter.threat.is_some() || !fighter.ragdoll.is_dormant();
            match (self.missiles.loosed.is_empty(), fighter.far && !due && !busy) {
                (false, _) => Detail::Full,
                (true, false) => Detail::Posed,
                (true, true) => Detail::Skipped,
            }
        }));
        for fighter in &self.fighters {
            let rules = &self.combat[fighter.id];
            let (detail, reach) = match rules.coming_window() {
                _ if rules.window().is_some() => (Detail::Full, REACH),
                Some(window) if window.start < WARNING => (Detail::Posed, REACH),
                // Its bodies may wake those that they come close to.
                _ if !fighter.ragdoll.is_dormant() => (Detail::Posed, REACH / 2.0),
                _ => continue,
            };
            strips.within(fighter.position(), reach, |index| details[index] = details[index].max(detail));
        }
        self.fighters.iter_mut().zip(&*details).for_each(|(fighter, &detail)| fighter.detail = detail);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Character;

    /// Two wards, of which one corner is near.
    fn battle() -> Game {
        let mut game = Game::battle(&Character::mannequin().unwrap().into(), WARD + 4, 1).unwrap();
        game.set_focus(Vec3::new(-12.0, 0.0, -12.0), 8.0);
        game
    }

    #[test]
    fn neither_threads_nor_leaving_out_hurt_shapes_change_a_battle() {
        let (mut lean, mut whole, mut counts) = (battle(), battle(), [0; 3]);
        let [one, three] = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        for _ in 0..240 {
            three.install(|| lean.tick(&[]));
            lean.fighters.iter().for_each(|fighter| counts[fighter.detail as usize] += 1);
            one.install(|| {
                whole.think(&[]);
                whole.decide();
                whole.pose();
                let details: Vec<_> = whole.fighters.iter().map(|fighter| fighter.detail).collect();
                whole.fighters.iter_mut().for_each(|fighter| fighter.detail = Detail::Full);
                whole.trace();
                whole.fighters.iter_mut().zip(details).for_each(|(fighter, detail)| fighter.detail = detail);
                whole.judge();
                whole.simulate();
            });
        }
        assert_eq!(lean.state_hash(), whole.state_hash());
        assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
        let far = lean.fighters.iter().filter(|fighter| fighter.far);
        let hurt = far.filter(|fighter| lean.combat[fighter.id].health() < 200.0).count();
        assert!(hurt >= 3 && lean.summary().events.block >= 3, "{hurt} and {:?}", lean.summary().events);
        assert_eq!(lean.summary().non_finite, 0);
    }
}
