//! What the public types promise, checked by the compiler.

use sinew_combat::*;

fn plain<T: std::fmt::Debug + Clone + Send + Sync + 'static>() {}

#[test]
fn public_types_can_be_printed_cloned_and_shared_between_threads() {
    plain::<(Combat, BodyPart, Contact, Explosion, Material, Section, Source, Struck, Error, Status)>();
    plain::<(Blow, Event, Outcome, Fighter, FighterDef, FighterId, Phase, PowerUp, HitStop, Action, Input)>();
    plain::<(Branch, Cancel, Move, MoveId, MoveKind, MoveSet, MoveSetBuilder, Stance)>();
    plain::<(MaterialRule, Mode, Rules, MatchResult)>();
    let _: fn(Error) -> Box<dyn std::error::Error + Send + Sync> = |error| Box::new(error);
}
