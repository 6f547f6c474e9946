//! What a player or a bot asks of a fighter.

use crate::FighterId;
use sinew_combat::Action;
use sinew_rig::glam::Vec3;

/// How fast to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// In any direction, still facing the target.
    #[default]
    Walk,
    /// Facing the way of travel.
    Run,
    /// The same, faster.
    Sprint,
}

/// What to face and to aim attacks at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// The nearest living fighter of another team, while it is within seven body heights.
    #[default]
    Nearest,
    /// This fighter, for as long as it exists.
    Fighter(FighterId),
    /// This point in world space.
    Point(Vec3),
    /// Nothing: face the way of travel, and play attacks as their clips have them.
    None,
}

/// One fighter's input. It holds until the next, apart from `press`, which counts once. The default stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// The way to go along the ground in world space. At length 1 or more it goes at the whole speed of its pace.
    pub travel: Vec3,
    /// How fast that is.
    pub pace: Pace,
    /// What to face and to aim at.
    pub target: Target,
    /// A button that went down. For `Light`, `Heavy` and `Dodge` the fighter chooses a move that suits its target and
    /// its way of travel. An [`Attack`](crate::Attack)'s own action asks for that attack.
    pub press: Option<Action>,
    /// Whether the guard is held.
    pub guard: bool,
    /// The index of the loadout to take up, once the fighter is free.
    pub loadout: Option<usize>,
}

impl Intent {
    /// Walks along `travel`, in world space.
    pub fn walk(travel: Vec3) -> Self {
        Self { travel, ..Self::default() }
    }

    /// Runs along `travel`, in world space.
    pub fn run(travel: Vec3) -> Self {
        Self { travel, pace: Pace::Run, ..Self::default() }
    }

    /// Makes a light attack if `pressed`.
    #[must_use]
    pub fn attack(self, pressed: bool) -> Self {
        if pressed { self.press(Action::Light) } else { self }
    }

    /// Presses a button.
    #[must_use]
    pub fn press(self, action: Action) -> Self {
        Self { press: Some(action), ..self }
    }

    /// Holds the guard, or not.
    #[must_use]
    pub fn guard(self, guard: bool) -> Self {
        Self { guard, ..self }
    }

    /// Sets what to face and to aim at.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Asks for the loadout with this index.
    #[must_use]
    pub fn loadout(self, index: usize) -> Self {
        Self { loadout: Some(index), ..self }
    }

    pub(crate) fn is_sound(&self) -> bool {
        let point: Vec3 = if let Target::Point(point) = self.target { point } else { Vec3::ZERO };
        crate::math::is_sound(self.travel) && crate::math::is_sound(point)
    }
}
