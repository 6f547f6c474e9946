//! The duel: one round after another, each against the next type of opponent.

use super::{Game, Kind, Level, Random, Summary};
use crate::{Character, Error, TICK};
use sinew_combat::{MatchResult, Rules};
use std::sync::Arc;

/// Seconds from the result of a round to the start of the next.
const PAUSE: f32 = 4.0;

/// A type of opponent. A duel meets them in this order, round by round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Opponent {
    /// Sword and shield
    #[default]
    Knight,
    /// Grenades, then a heavy sword and a shield
    Brute,
    /// A light sword alone, and many feints
    Duellist,
    /// A bow, and a sword once you are close
    Archer,
}

#[derive(Clone, Debug)]
pub(crate) struct Rounds {
    player: Arc<Kind>,
    /// The present one first.
    opponents: [Arc<Kind>; 4],
    players: usize,
    random: Random,
    /// Seconds since the round was decided.
    pub over_for: f32,
}

impl Game {
    /// A duel between two copies of `character`, starting against `opponent`.
    /// The first `players` of the two take [`Intent`](crate::Intent)s; bots play the rest.
    pub fn duel(character: &Arc<Character>, opponent: Opponent, players: usize, seed: u64) -> Result<Self, Error> {
        let level = Arc::new(Level::parse(include_str!("../../data/courtyard.ron"))?);
        let kind = |key| Kind::new(character, key);
        let mut opponents = [kind("knight")?, kind("brute")?, kind("duellist")?, kind("archer")?];
        opponents.rotate_left(opponent as usize);
        Self::round(level, Rounds { player: kind("player")?, opponents, players, random: Random(seed), over_for: 0.0 })
    }

    /// The rules of a sword fight.
    pub(crate) fn sword_rules() -> Rules {
        let mut rules = Rules::default();
        // The recoil and stagger clips are stretched over these, so they are near the clips' own lengths.
        (rules.block_recoil, rules.parry_recoil, rules.world_recoil) = (0.5, 0.8, 0.9);
        (rules.opening, rules.guard_break, rules.flinch) = (1.2, 1.1, 0.3);
        // The shield needs about this long to get across.
        rules.parry_window = 0.22;
        rules
    }

    fn round(level: Arc<Level>, mut rounds: Rounds) -> Result<Self, Error> {
        let mut game = Self::new(level.clone(), Self::sword_rules())?;
        for (place, kind) in [&rounds.player, &rounds.opponents[0]].into_iter().enumerate() {
            let bot = Some(rounds.random.bits()).filter(|_| place >= rounds.players);
            game.add(kind, place as u32, level.spawns[place], bot)?;
        }
        game.rounds = Some(Rounds { over_for: 0.0, ..rounds });
        Ok(game)
    }

    /// Ends this round of a duel, decided or not, and starts another: against the next opponent if this one was decided.
    pub(crate) fn next_round(&mut self) {
        let Some(mut rounds) = self.rounds.clone() else { return };
        rounds.opponents.rotate_left(usize::from(self.combat.result().is_some()));
        // A set-up like this has worked once already, so it cannot fail now.
        let Ok(next) = Self::round(self.level.clone(), rounds) else { return };
        let mut so_far = self.summary();
        if so_far.fighters[1].name != next.summary.fighters[1].name {
            so_far.fighters[1].name = "Opponents".into();
        }
        *self = Self { summary: so_far, ..next };
    }

    pub(super) fn end_round_when_over(&mut self) {
        if let (Some(rounds), Some(_)) = (&mut self.rounds, self.combat.result()) {
            rounds.over_for += TICK;
            if rounds.over_for >= PAUSE {
                self.next_round();
            }
        }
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

#[cfg(all(test, feature = "render"))]
impl Game {
    /// Takes the fighter who was added last out of a game that goes on.
    pub(crate) fn remove_last(&mut self) {
        let fighter = self.fighters.pop().expect("there is a fighter");
        self.bots.pop();
        self.summary.fighters.pop();
        self.fighters.iter_mut().for_each(|other| other.foe = None);
        assert!(self.combat.remove(fighter.id).is_ok());
        let root = fighter.position();
        fighter.ragdoll.despawn(&mut *self.world);
        let capsules = self.world.rigid_bodies().filter(|(_, body)| body.is_kinematic());
        let off = |body: &rapier3d::prelude::RigidBody| (body.translation() - root).with_y(0.0).length();
        let capsule = capsules.min_by(|a, b| off(a.1).total_cmp(&off(b.1))).expect("it has a controller").0;
        self.world.remove_body(capsule);
        // Another fighter may join before the next step. `Ragdoll::despawn` says why that needs this.
        self.world.detect_collisions(&(), &());
    }
}
