//! What is found in a clip, and the corrections that a user may make.

use sinew_rig::{Role, Side};
use std::path::PathBuf;

/// What a clip is played for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Use {
    /// Standing.
    #[cfg_attr(feature = "ron", serde(alias = "idle"))]
    Idle,
    /// A walk or a run, in any direction.
    #[cfg_attr(feature = "ron", serde(alias = "gait"))]
    Gait,
    /// One or more strikes.
    #[cfg_attr(feature = "ron", serde(alias = "attack"))]
    Attack,
    /// Holding the guard up.
    #[cfg_attr(feature = "ron", serde(alias = "block"))]
    Block,
    /// A hop, sidestep or roll.
    #[cfg_attr(feature = "ron", serde(alias = "dodge"))]
    Dodge,
    /// The reaction to a blow.
    #[cfg_attr(feature = "ron", serde(alias = "hit"))]
    Hit,
    /// Dying. Physics takes over as the body goes down.
    #[cfg_attr(feature = "ron", serde(alias = "death"))]
    Death,
    /// Getting up from lying on the front.
    #[cfg_attr(feature = "ron", serde(alias = "get_up_front"))]
    GetUpFront,
    /// Getting up from lying on the back.
    #[cfg_attr(feature = "ron", serde(alias = "get_up_back"))]
    GetUpBack,
    /// Loosing an arrow.
    #[cfg_attr(feature = "ron", serde(alias = "shoot"))]
    Shoot,
    /// Throwing.
    #[cfg_attr(feature = "ron", serde(alias = "throw"))]
    Throw,
    /// Not played.
    #[cfg_attr(feature = "ron", serde(alias = "unused"))]
    Unused,
}

impl Use {
    /// Its name in snake case, such as `get_up_front`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Gait => "gait",
            Self::Attack => "attack",
            Self::Block => "block",
            Self::Dodge => "dodge",
            Self::Hit => "hit",
            Self::Death => "death",
            Self::GetUpFront => "get_up_front",
            Self::GetUpBack => "get_up_back",
            Self::Shoot => "shoot",
            Self::Throw => "throw",
            Self::Unused => "unused",
        }
    }
}

/// What a clip was made for holding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Style {
    /// It does not say.
    #[default]
    Any,
    /// Nothing.
    Unarmed,
    /// A weapon in one hand, with or without a shield.
    OneHanded,
    /// A weapon in both hands, held near one end.
    TwoHanded,
    /// A weapon in each hand.
    Dual,
    /// A pole with the hands apart.
    Spear,
    /// A shield, which the clip blocks or strikes with.
    Shield,
    /// A bow.
    Bow,
    /// Something to throw.
    Thrown,
}

/// What strikes: a foot, or a hand with whatever it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize))]
pub enum Limb {
    /// The left hand.
    #[cfg_attr(feature = "ron", serde(alias = "leftHand"))]
    LeftHand,
    /// The right hand.
    #[cfg_attr(feature = "ron", serde(alias = "rightHand"))]
    RightHand,
    /// The left foot.
    #[cfg_attr(feature = "ron", serde(alias = "leftFoot"))]
    LeftFoot,
    /// The right foot.
    #[cfg_attr(feature = "ron", serde(alias = "rightFoot"))]
    RightFoot,
}

impl Limb {
    /// All four.
    pub const ALL: [Self; 4] = [Self::LeftHand, Self::RightHand, Self::LeftFoot, Self::RightFoot];

    /// The role of its joint.
    pub const fn role(self) -> Role {
        if self.is_foot() { Role::LeftFoot.on(self.side()) } else { Role::LeftHand.on(self.side()) }
    }

    /// Which side it is on.
    pub const fn side(self) -> Side {
        if matches!(self, Self::LeftHand | Self::LeftFoot) { Side::Left } else { Side::Right }
    }

    /// Whether it is a foot.
    pub const fn is_foot(self) -> bool {
        matches!(self, Self::LeftFoot | Self::RightFoot)
    }

    pub(crate) const fn hand(side: Side) -> Self {
        Self::ALL[side as usize]
    }
}

/// A time in which a limb can hit, in seconds from the start of the clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Window {
    /// What strikes.
    pub limb: Limb,
    /// When it opens.
    pub from: f32,
    /// When it closes.
    pub to: f32,
}

/// A time for which a foot is on the ground, in seconds from the start of the clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Footfall {
    /// Which foot.
    pub foot: Side,
    /// When it lands.
    pub down: f32,
    /// When it lifts. In a loop this may lie past the clip's end.
    pub up: f32,
}

/// What was found in a clip, on the kind's own body at its own size. Times and speeds are those of the clip as it was
/// made; a fighter larger or smaller than a man plays it slower or faster.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo {
    /// As in its file. The second clip of a name is `name#2`.
    pub name: String,
    /// Where it came from.
    pub file: Option<PathBuf>,
    /// Whether it is one of our starter clips.
    pub is_starter: bool,
    /// In seconds.
    pub duration: f32,
    /// What it is for.
    pub usage: Use,
    /// Why it is [`Use::Unused`].
    pub reason: Option<String>,
    /// Whether the kind plays it. Another clip may serve the same use better, or it may suit no loadout of the kind.
    pub is_played: bool,
    /// What it was made for holding.
    pub style: Style,
    /// A gait's speed in m/s.
    pub speed: f32,
    /// The direction of a gait or a dodge, in degrees: 0 is forward, and 90 to the fighter's left.
    pub direction_deg: f32,
    /// A gait's steps, in order.
    pub footfalls: Vec<Footfall>,
    /// An attack's windows, in order.
    pub windows: Vec<Window>,
    /// Whether an attack answers [`Action::Heavy`](crate::Action::Heavy), and not `Light`.
    pub is_heavy: bool,
    /// The time from which another move may follow an attack, or at which a shot or a throw is released, in seconds.
    pub cancel: f32,
    /// The greatest distance between roots at which an attack lands on a fighter of the same kind, in metres.
    pub reach: f32,
}

impl ClipInfo {
    pub(crate) fn new(name: String, file: Option<PathBuf>, duration: f32) -> Self {
        Self {
            name,
            file,
            is_starter: false,
            duration,
            usage: Use::Unused,
            reason: None,
            is_played: false,
            style: Style::Any,
            speed: 0.0,
            direction_deg: 0.0,
            footfalls: Vec::new(),
            windows: Vec::new(),
            is_heavy: false,
            cancel: 0.0,
            reach: 0.0,
        }
    }
}

/// Overrules what would be found in a clip. Each field is as in [`ClipInfo`], and `None` leaves it to be found.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Correction {
    /// The clip.
    pub name: String,
    /// What it is for.
    #[cfg_attr(feature = "ron", serde(rename = "use", default, skip_serializing_if = "Option::is_none"))]
    pub usage: Option<Use>,
    /// What it was made for holding.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub style: Option<Style>,
    /// A gait's speed in m/s.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub speed: Option<f32>,
    /// The direction of a gait or a dodge, in degrees to the left of forward.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub direction_deg: Option<f32>,
    /// A gait's steps.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub footfalls: Option<Vec<Footfall>>,
    /// An attack's windows.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub windows: Option<Vec<Window>>,
    /// Whether an attack is a heavy one.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub heavy: Option<bool>,
    /// An attack's cancel point, or the release of a shot or a throw, in seconds.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub cancel: Option<f32>,
}

impl Correction {
    /// Says what the clip of this name is for.
    pub fn new(name: impl Into<String>, usage: Use) -> Self {
        Self { name: name.into(), usage: Some(usage), ..Self::default() }
    }

    /// Sets an attack's windows.
    #[must_use]
    pub fn with_windows(self, windows: impl IntoIterator<Item = Window>) -> Self {
        Self { windows: Some(windows.into_iter().collect()), ..self }
    }
}
