//! The states of a ragdoll, and what it reports.

use sinew_rig::Side;
use smallvec::SmallVec;

use crate::glam::Vec3;
use crate::world::BodyId;

/// Where a character is between standing and lying.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum State {
    /// Follows its animation and takes input.
    #[default]
    Upright,
    /// Steps to regain its balance.
    Staggering,
    /// Partial ragdoll: nothing holds it up, but its muscles and reflexes work.
    Falling,
    /// Full ragdoll: after a hard impact, a long fall, or [`kill`](crate::Ragdoll::kill).
    Limp,
    /// On the ground and coming to rest, or crawling out to where it can stand. It stays here until it is told to get up, or is thrown again.
    Settling,
    /// Blending into, and then following, the get-up animation.
    GettingUp,
}

impl State {
    /// Whether the player should be in control: only when upright.
    pub fn takes_input(self) -> bool {
        self == Self::Upright
    }

    /// Whether physics decides where the character is: falling, limp or settling. The root given to
    /// [`drive`](crate::Ragdoll::drive) is then ignored, and [`root`](crate::Ragdoll::root) follows the body.
    pub fn is_down(self) -> bool {
        matches!(self, Self::Falling | Self::Limp | Self::Settling)
    }
}

/// Which side of the body is on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Lying {
    /// Face down.
    Front,
    /// Face up.
    Back,
}

/// Something that happened to a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Event {
    /// The state changed.
    Changed {
        /// The state that it left.
        from: State,
        /// The state that it entered.
        to: State,
    },
    /// It has come to rest where there is room, and can [`get_up`](crate::Ragdoll::get_up). Never sent for one that
    /// was killed.
    ReadyToGetUp(Lying),
    /// It has come to rest where it cannot stand, and can crawl to no better place. It stays down and keeps looking,
    /// and `ReadyToGetUp` follows if room appears.
    NoRoom,
    /// Scenery held a body back from its animation, so it now slips through and catches up.
    #[non_exhaustive]
    Caught {
        /// The body that was furthest from where it should be.
        body: usize,
    },
    /// Something pressed or dragged it away from its animation, so it falls.
    #[non_exhaustive]
    Crushed {
        /// The body that was furthest from where it should be.
        body: usize,
    },
    /// Its motors did not keep it up or near its root, so it falls.
    Collapsed,
    /// [`update`](crate::Ragdoll::update) was called with no [`drive`](crate::Ragdoll::drive) since the last one, and
    /// did nothing.
    NotDriven,
    /// A fast rigid body struck it while it was on its feet. One impact may be reported on a few ticks in a row.
    #[non_exhaustive]
    Impact {
        /// The body that took most of it.
        body: usize,
        /// What struck.
        other: BodyId,
        /// What it received this tick, in world space, N·s.
        impulse: Vec3,
    },
    /// A hand caught a rail or a ledge in a fall. It lets go again soon, unless you [`grab`](crate::Ragdoll::grab) there.
    #[non_exhaustive]
    CaughtHold {
        /// The hand's body.
        hand: usize,
        /// In world space.
        point: Vec3,
    },
    /// It was given a support that stands on its own feet, and cannot have that, so pins carry it.
    /// [`RagdollDef::check_balance`](crate::RagdollDef::check_balance) says why.
    CannotBalance,
    /// A procedural step landed. A creature's legs step in two groups, named by the side of their hindmost.
    Stepped(Side),
}

/// The events of one tick, oldest first. It does not borrow the ragdoll, so they can be acted on in the loop.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "a fall, a caught body or a missing drive is reported only here"]
pub struct Events(SmallVec<[Event; 4]>);

impl Events {
    pub(crate) fn push(&mut self, event: Event) {
        self.0.push(event);
    }
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        (!self.0.is_empty()).then(|| self.0.remove(0))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Events {}
