//! Collision groups: who touches whom.
//!
//! The four highest bits of rapier's groups are taken. Colliders left at rapier's default groups are *scenery* and
//! need no set-up; the one thing to mark is a character controller.
//!
//! | | Scenery | [`PROP`] | [`CONTROLLER`] | Standing | Fallen |
//! |---|---|---|---|---|---|
//! | Standing body | yes | yes | no | yes | yes |
//! | Shins and feet, while pinned | no | yes | no | no | no |
//! | Fallen body | yes | yes | no | yes | yes, itself too |
//! | Held item, standing | no | no | no | no | no |
//! | Held item, fallen | yes | yes | no | no | no |
//!
//! Level geometry whose filter lists only your own groups gets the ragdolls' groups added to that filter when one comes
//! near. To let ragdolls through a collider, leave its group out of
//! [`Settings::collides_with`](crate::Settings::collides_with).
//!
//! A fallen body's colliders are thin cores with a contact skin, so rapier's rays find them thinner than they are;
//! aim at the hurt shapes instead.
//!
//! Pinned shins and feet pass through scenery, because friction against a floor that the animation only roughly meets
//! makes an idle body creep.
//!
//! A dormant character leaves a hair-thin sensor with no parent, in the groups [`RESERVED`], by which others find it.

use rapier3d::prelude::{Group, InteractionGroups, InteractionTestMode};

pub(crate) const STANDING: Group = Group::GROUP_32;
pub(crate) const FALLEN: Group = Group::GROUP_31;
pub(crate) const ITEM: Group = Group::GROUP_30;
/// Together with `STANDING`, marks what is solid to others who stand. No item asks for a character, so the two can
/// share a bit.
pub(crate) const SOLID: Group = ITEM;
const CAPSULE: Group = Group::GROUP_29;

/// The bits that this crate uses. Keep your own groups out of them.
pub const RESERVED: Group = STANDING.union(FALLEN).union(ITEM).union(CAPSULE);
const _: () = assert!(RESERVED.bits() == sinew_physanim::host::CHARACTER_GROUPS);
pub(crate) const OTHERS: Group = Group::ALL.difference(RESERVED);

/// For a character controller's capsule **and** for the filter of its queries: it meets scenery, props and other
/// controllers, and no part of any ragdoll.
pub const CONTROLLER: InteractionGroups = both_agree(CAPSULE, OTHERS.union(CAPSULE));

/// For a loose object that should also meet the shins and feet of a standing character, so that it can be kicked.
pub const PROP: InteractionGroups = InteractionGroups::new(OTHERS, Group::ALL, InteractionTestMode::Or);

/// For the filter of a query that should find scenery and props only: foot placement, a camera, a blade against walls.
pub const SCENERY: InteractionGroups = both_agree(Group::ALL, OTHERS);

pub(crate) const fn both_agree(memberships: Group, filter: Group) -> InteractionGroups {
    InteractionGroups::new(memberships, filter, InteractionTestMode::And)
}

/// Asks for nothing, so it meets only what is in `Or` mode too and asks for it: a [`PROP`].
pub(crate) const PINNED_LIMB: InteractionGroups =
    InteractionGroups::new(STANDING, Group::NONE, InteractionTestMode::Or);
