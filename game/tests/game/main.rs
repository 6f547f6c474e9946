//! The game as players and scripts see it.

mod arena;
mod characters;
#[cfg(all(feature = "render", target_os = "linux"))]
mod drawing;
mod fights;
#[cfg(feature = "render")]
mod lab;
mod layout;
mod own_clips;
mod program;
#[cfg(all(feature = "render", target_os = "linux"))]
mod window;

use sinew_game::{Character, Duel, DuelSetup};
use std::sync::{Arc, LazyLock};

static MANNEQUIN: LazyLock<Arc<Character>> = LazyLock::new(|| Character::mannequin().into());

fn duel(players: usize, seed: u64) -> Duel {
    Duel::new(DuelSetup::new(&MANNEQUIN, players, seed)).unwrap()
}
