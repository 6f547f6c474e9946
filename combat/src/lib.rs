#![doc = include_str!("../README.md")]

mod combat;
mod contact;
mod damage;
mod error;
mod event;
mod fighter;
mod hash;
mod hit_stop;
mod input;
mod moves;
mod resolve;
mod rules;
mod score;
#[cfg(feature = "serde")]
mod snapshot;
mod tick;

pub use glam;

pub use combat::Combat;
pub use contact::{BodyPart, Contact, Explosion, Masses, Material, Section, Source, Struck};
pub use error::{Error, Status};
pub use event::{Blow, Event, Outcome};
pub use fighter::{Fighter, FighterDef, FighterId, Phase, PowerUp};
pub use hit_stop::HitStop;
pub use input::{Action, Input};
pub use moves::{Branch, Cancel, Move, MoveId, MoveKind, MoveSet, MoveSetBuilder, Stance};
pub use rules::{MaterialRule, Mode, Rules};
pub use score::MatchResult;
