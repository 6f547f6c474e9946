//! Checks that a copy of the game replays to the same state, as rollback netcode needs.

use super::{Game, Intent};

/// Ticks between restores.
const SPAN: usize = 8;

/// Ticks a game, and every few ticks restores an earlier copy, replays it and plays on from the replay.
#[derive(Debug, Default)]
pub struct RollbackCheck {
    saved: Option<Game>,
    /// The input of each tick since then, and the hash after it.
    played: Vec<(Vec<Intent>, u64)>,
}

impl RollbackCheck {
    /// As [`Game::tick`]. Differing hashes are counted in the game's [`Summary`](super::Summary).
    pub fn tick(&mut self, game: &mut Game, players: &[Intent]) {
        self.saved.get_or_insert_with(|| game.clone());
        game.tick(players);
        self.played.push((players.to_vec(), game.state_hash()));
        if let Some(saved) = self.saved.take_if(|_| self.played.len() == SPAN) {
            *game = saved;
            for (players, hash) in self.played.drain(..) {
                game.tick(&players);
                game.summary.rollback_mismatches += u64::from(game.state_hash() != hash);
            }
        }
    }
}
