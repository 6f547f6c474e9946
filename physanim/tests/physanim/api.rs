//! What the public types promise, checked by the compiler.

use sinew_physanim::*;

fn plain<T: std::fmt::Debug + Clone + Send + Sync + 'static>() {}

#[test]
fn public_types_can_be_printed_cloned_and_shared_between_threads() {
    plain::<(Body, Correction, Drive, Error, Status, Placement, HitResponse, BodyMap)>();
    plain::<(Gain, Motor, Unreal, Profile, Jiggle, Obstacle, RotationSpring, VerletChain, VerletPoint)>();
    #[cfg(feature = "rapier")]
    plain::<RapierDrive>();
    let _: fn(Error) -> Box<dyn std::error::Error + Send + Sync> = |error| Box::new(error);
}
