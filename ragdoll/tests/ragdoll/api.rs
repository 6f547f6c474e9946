//! What the public types promise, checked by the compiler.

use sinew_ragdoll::*;

fn plain<T: std::fmt::Debug + Clone + Send + Sync + 'static>() {}

#[test]
fn public_types_can_be_printed_cloned_and_shared_between_threads() {
    plain::<(BodyDef, BodyPart, Capsule, Limit, RagdollDef, Range, Error, HurtShape, Item, ItemId)>();
    plain::<(Ragdoll, Reflexes, Settings, Support, Thresholds, Event, Events, Lying, State)>();
    plain::<(BodyId, ItemShape, JointLimit, world::BodySet, host::ColliderId, host::Filter)>();
    let _: fn(Error) -> Box<dyn std::error::Error + Send + Sync> = |error| Box::new(error);
}
