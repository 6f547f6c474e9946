//! The crash-test arena.

use crate::{Character, Error, Game};
use std::sync::Arc;

pub fn start(character: &Arc<Character>, players: usize, seed: u64) -> Result<Game, Error> {
    Game::duel(character, Default::default(), players, seed)
}

#[cfg(feature = "render")]
pub fn screen(game: Game, players: usize, check_rollback: bool) -> impl crate::app::Screen {
    crate::screens::Duel::new(game, players > 0, check_rollback)
}
