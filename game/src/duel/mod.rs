//! The duel: one round after another, until one of the two has no health left.

#[cfg(feature = "render")]
mod camera;
#[cfg(feature = "render")]
mod controls;
#[cfg(feature = "render")]
mod hud;
#[cfg(feature = "render")]
mod screen;
#[cfg(all(test, feature = "render"))]
mod tests;

#[cfg(feature = "render")]
pub(crate) use screen::DuelScreen;

use crate::sim::{Character, FighterType, Game, Level, MAN_HEIGHT, Match};
use crate::{Error, TICK};
use sinew_fighter::{Fight, Intent, Kind, Mode, Random, Rules};
use std::sync::Arc;

/// Seconds from the result of a round to the start of the next.
const PAUSE: f32 = 4.0;
/// The opponent starts on the terrace if it has this fraction of the height that the stairs were scaled for.
const TERRACE_HEIGHT: f32 = 0.7;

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

/// Their keys in `fighters.ron`.
const OPPONENTS: [&str; 4] = ["knight", "brute", "duellist", "archer"];

/// Who fights a duel.
#[derive(Clone, Debug)]
pub struct DuelSetup {
    /// The first fighter.
    pub player: Arc<Character>,
    /// The second.
    pub opponent: Arc<Character>,
    /// The second's type in the first round.
    pub first: Opponent,
    /// Whether the next type follows after each round.
    pub rotates: bool,
    /// How many of the two, from the first, take intents. Bots play the rest.
    pub players: usize,
    /// Of the bots.
    pub seed: u64,
    /// The length of a tick, in seconds.
    pub time_step: f32,
}

impl DuelSetup {
    /// Two copies of a character, who meet each type of opponent in turn.
    pub fn new(character: &Arc<Character>, players: usize, seed: u64) -> Self {
        let (player, opponent) = (character.clone(), character.clone());
        Self { player, opponent, first: Opponent::default(), rotates: true, players, seed, time_step: TICK }
    }
}

/// The duel, round after round. This is the whole state: a clone plays on to the same bits.
#[derive(Clone, Debug)]
pub struct Duel {
    game: Game,
    setup: DuelSetup,
    /// The present opponent's place in [`OPPONENTS`].
    opponent: usize,
    random: Random,
    /// Seconds since the round was decided.
    over_for: f32,
}

impl Duel {
    /// The first round.
    pub fn new(setup: DuelSetup) -> Result<Self, Error> {
        Self::round(setup.first as usize, Random(setup.seed), setup)
    }

    fn round(opponent: usize, mut random: Random, setup: DuelSetup) -> Result<Self, Error> {
        let keys: [&str; 2] = ["player", OPPONENTS[opponent]];
        let kinds: [Kind; 2] = [setup.player.kind(keys[0])?, setup.opponent.kind(keys[1])?];
        let tallest: f32 = kinds[0].height().max(kinds[1].height());
        let level: Level = Level::parse(include_str!("../../data/courtyard.ron"))?.scaled(tallest / MAN_HEIGHT);
        let spawns = [level.spawns[0], level.spawns[if kinds[1].height() > TERRACE_HEIGHT * tallest { 1 } else { 2 }]];

        let mut rules: Rules = Fight::default_rules();
        rules.mode = Mode::LastStanding;
        let mut game: Game = Game::new(level.into(), rules, setup.time_step, setup.player.back_end())?;
        for place in 0..2 {
            let mut own: FighterType = FighterType::named(keys[place])?;
            if place == 1 && !setup.rotates {
                own.name = "Opponent".into();
            }
            let bot: Option<u64> = Some(random.bits()).filter(|_| place >= setup.players);
            game.add(&kinds[place], &own, place as u32, spawns[place], bot)?;
        }
        Ok(Self { game, setup, opponent, random, over_for: 0.0 })
    }

    /// Ends this round, decided or not, and starts another: against the next opponent if this one was decided.
    fn next_round(&mut self) {
        let moves_on: bool = self.setup.rotates && self.game.fight.combat().result().is_some();
        let opponent: usize = (self.opponent + usize::from(moves_on)) % OPPONENTS.len();
        let round = |opponent: usize| Self::round(opponent, self.random, self.setup.clone());
        // The present opponent has been built once already, so that cannot fail.
        let next = round(opponent).inspect_err(|error| crate::terminal::warn(error)).or_else(|_| round(self.opponent));
        if let Ok(mut next) = next {
            next.game.tally.carry_over(self.game.summary());
            *self = next;
        }
    }
}

impl Match for Duel {
    type Input = Intent;

    fn tick(&mut self, players: &[Intent]) {
        self.game.tick(players);
        if self.game.fight.combat().result().is_some() {
            self.over_for += self.setup.time_step;
        }
        if self.over_for >= PAUSE {
            self.next_round();
        }
    }

    fn game(&self) -> &Game {
        &self.game
    }
}
