//! Checks that a copy of a match replays to the same state, as rollback netcode needs.

use super::{Game, Summary};

/// Ticks between restores.
const SPAN: usize = 8;

/// A match whose clone is its whole state.
pub trait Match: Clone {
    /// One player's input for one tick.
    type Input: Clone;

    /// Plays one tick, with an input for each player in order.
    fn tick(&mut self, players: &[Self::Input]);

    /// Its fighters and their level.
    fn game(&self) -> &Game;

    /// A hash of the state.
    fn state_hash(&self) -> u64 {
        self.game().state_hash()
    }

    /// All that has happened so far.
    fn summary(&self) -> Summary {
        Summary { state_hash: format!("{:016x}", self.state_hash()), ..self.game().summary() }
    }
}

/// Ticks a match, and every few ticks restores an earlier copy, replays it and plays on from the replay.
#[derive(Debug)]
pub struct RollbackCheck<M: Match> {
    is_on: bool,
    saved: Option<M>,
    /// The input of each tick since then, and the hash after it.
    played: Vec<(Vec<M::Input>, u64)>,
    mismatches: u64,
}

impl<M: Match> RollbackCheck<M> {
    /// One that is not on only ticks the match.
    pub fn new(is_on: bool) -> Self {
        Self { is_on, saved: None, played: Vec::new(), mismatches: 0 }
    }

    /// As [`Match::tick`].
    pub fn tick(&mut self, game: &mut M, players: &[M::Input]) {
        if !self.is_on {
            return game.tick(players);
        }
        self.saved.get_or_insert_with(|| game.clone());
        game.tick(players);
        self.played.push((players.to_vec(), game.state_hash()));
        if let Some(saved) = self.saved.take_if(|_| self.played.len() == SPAN) {
            *game = saved;
            for (players, hash) in self.played.drain(..) {
                game.tick(&players);
                self.mismatches += u64::from(game.state_hash() != hash);
            }
        }
    }

    /// Forgets the saved copy. Call it after changing the match other than by a tick.
    #[cfg(feature = "render")]
    pub(crate) fn restart(&mut self) {
        self.saved = None;
        self.played.clear();
    }

    /// The match's summary, with the number of replayed ticks whose hash differed.
    pub fn summary(&self, game: &M) -> Summary {
        Summary { rollback_mismatches: self.mismatches, ..game.summary() }
    }
}
