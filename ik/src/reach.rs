/// How a solve went. Whatever it says, the pose is finite if it was before.
///
/// It describes the solve at full weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Reach {
    /// The end is on the target.
    Reached,
    /// The target is too far away, or inside the softened zone. The limb points at it.
    OutOfReach,
    /// The target is nearer than the limb can fold.
    TooClose,
    /// A joint limit, a speed limit, the iteration cap or an uneven scale kept the end off the target.
    Limited,
    /// An input was not finite, a bone has no length, or the pose belongs to another skeleton. Nothing was changed.
    Invalid,
}

impl Reach {
    /// Whether the end is on the target.
    pub fn is_reached(self) -> bool {
        self == Self::Reached
    }

    /// The first of the two that is not [`Reach::Reached`].
    pub(crate) fn and(self, other: Self) -> Self {
        if self.is_reached() { other } else { self }
    }
}
