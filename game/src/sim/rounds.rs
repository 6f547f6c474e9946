//! Starting a round, and adding up the rounds.

use super::kind::Kind;
use super::{Fighter, Game, Level, Summary};
use crate::Error;
use rapier3d::prelude::PhysicsWorld;
use sinew_combat::{Combat, MatchResult, Rules};
use std::sync::Arc;

/// Seconds from the result of a round to the start of the next.
pub(super) const PAUSE: f32 = 4.0;

/// Fresh rules, and a fighter at each of the first two spawns.
pub(super) fn line_up(
    kind: &Arc<Kind>,
    level: &Level,
    world: &mut PhysicsWorld,
) -> Result<(Combat, Vec<Fighter>), Error> {
    let mut rules = Rules::default();
    // The recoil and stagger clips are stretched over these, so they are near the clips' own lengths.
    (rules.block_recoil, rules.parry_recoil, rules.world_recoil) = (0.5, 0.8, 0.9);
    (rules.opening, rules.guard_break, rules.flinch) = (1.2, 1.1, 0.3);
    let mut combat = Combat::new(rules)?;
    let mut fighters = Vec::new();
    for (team, &spawn) in (0..2).zip(&level.spawns) {
        fighters.push(Fighter::spawn(kind, combat.add(&kind.rules, team)?, world, spawn)?);
    }
    Ok((combat, fighters))
}

impl Game {
    /// Ends this round, decided or not, and starts the next.
    pub fn next_round(&mut self) {
        // The same set-up has worked once, so it cannot fail now.
        let Ok((combat, fighters)) = line_up(&self.fighters[0].kind, &self.level, &mut self.world) else { return };
        self.summary = self.summary();
        for fighter in std::mem::replace(&mut self.fighters, fighters) {
            fighter.despawn(&mut self.world);
        }
        (self.combat, self.over_for) = (combat, 0.0);
    }

    /// All that has happened so far.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary { state_hash: format!("{:016x}", self.state_hash()), ..self.summary.clone() };
        for (score, fighter) in summary.fighters.iter_mut().zip(self.combat.fighters()) {
            score.dealt += fighter.dealt();
            score.received += fighter.received();
            score.score = score.dealt - score.received;
            score.wins += u32::from(self.combat.result() == Some(MatchResult::Winner(fighter.team())));
        }
        summary
    }
}
