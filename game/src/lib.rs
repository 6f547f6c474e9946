//! The Sinew reference game.
