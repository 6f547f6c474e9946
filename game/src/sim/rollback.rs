//! Checks that a copy of a match replays to the same state, as rollback netcode needs.

use super::{Game, Intent, Summary};

/// Ticks between restores.
const SPAN: usize = 8;

/// A match whose clone is its whole state.
pub trait Match: Clone {
    /// One player's input for one tick.
    type Input: Clone;

    /// Plays 1/60 s, with an input for each player in order.
    fn tick(&mut self, players: &[Self::Input]);

    /// A hash of the state.
    fn state_hash(&self) -> u64;

    /// All that has happened so far.
    fn summary(&self) -> Summary;
}

impl Match for Game {
    type Input = Intent;

    fn tick(&mut self, players: &[Intent]) {
        Game::tick(self, players);
    }

    fn state_hash(&self) -> u64 {
        Game::state_hash(self)
    }

    fn summary(&self) -> Summary {
        Game::summary(self)
    }
}

/// Ticks a match, and every few ticks restores an earlier copy, replays it and plays on from the replay.
#[derive(Debug)]
pub struct RollbackCheck<M: Match> {
    saved: Option<M>,
    /// The input of each tick since then, and the hash after it.
    played: Vec<(Vec<M::Input>, u64)>,
    mismatches: u64,
}

impl<M: Match> Default for RollbackCheck<M> {
    fn default() -> Self {
        Self { saved: None, played: Vec::new(), mismatches: 0 }
    }
}

impl<M: Match> RollbackCheck<M> {
    /// As [`Match::tick`].
    pub fn tick(&mut self, game: &mut M, players: &[M::Input]) {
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
