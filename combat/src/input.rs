//! What a player or a bot asks for.

/// A button, in the game's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Action {
    /// A quick attack.
    Light,
    /// A slow, strong attack.
    Heavy,
    /// A dodge.
    Dodge,
    /// Breaks off an attack.
    Feint,
    /// Looses an arrow.
    Shoot,
    /// Throws something.
    Throw,
    /// In a [`Cancel`](crate::Cancel), fires for as long as [`Input::guard`] is held.
    Guard,
    /// Any other action that a game has.
    Custom(u8),
}

/// One fighter's input for a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Input {
    /// Pressed in this tick. It waits in the buffer until a move can start, and a later press replaces it.
    pub press: Option<Action>,
    /// Whether the guard is held. It stays as it is until the next input.
    pub guard: bool,
}

impl Input {
    /// Nothing pressed or held.
    pub const NONE: Self = Self::new(None, false);
    /// Only the guard held.
    pub const GUARD: Self = Self::new(None, true);

    /// An input from its parts.
    pub const fn new(press: Option<Action>, guard: bool) -> Self {
        Self { press, guard }
    }
}

impl From<Action> for Input {
    fn from(action: Action) -> Self {
        Self::new(Some(action), action == Action::Guard)
    }
}
