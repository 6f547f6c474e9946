//! What users may assume of every public type.

use sinew_ik::*;

const fn shareable<T: std::fmt::Debug + Clone + PartialEq + Send + Sync>() {}
const fn error<T: std::error::Error + Clone + Send + Sync + 'static>() {}

const _: () = {
    shareable::<(Status, Target, TwoBone, Limb, Bend, Grip, Aim, AimLimit, Pivot, Sight, Ray, Surface)>();
    shareable::<(Chain, ChainSolver, ChainState, Limit, Link, Method, Control, Controls, HandRest, HandRestState)>();
    shareable::<(Feet, FeetSettings, FeetState, Foot, FootPlanter, Gait, GaitState, Walker)>();
    shareable::<(Arm, ArmGuard, Guard, GuardSettings, GuardState, Held, Threat)>();
    error::<Error>();
};
