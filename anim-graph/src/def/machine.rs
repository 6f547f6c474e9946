//! State machines.

#[cfg(feature = "ron")]
use super::file::{Deserialize, Serialize, fade, is_default, is_fade};
use super::{FADE, Name, Node};

/// A state machine, which starts in its first state. A state may hold any node, another machine too.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Machine {
    pub(crate) name: Name,
    pub(crate) states: Vec<(Name, Node)>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) transitions: Vec<Transition>,
}

impl Machine {
    /// A machine with no states yet.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), states: Vec::new(), transitions: Vec::new() }
    }

    /// Adds a state.
    #[must_use]
    pub fn state(mut self, name: impl Into<Name>, node: impl Into<Node>) -> Self {
        self.states.push((name.into(), node.into()));
        self
    }

    /// Adds a transition.
    #[must_use]
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
    }
}

/// A way from one state to another. It is taken as soon as all its conditions hold and its times have passed.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Transition {
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) from: Option<Name>,
    pub(crate) to: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) when: Vec<Condition>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) exit: Option<f32>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) after: f32,
    #[cfg_attr(feature = "ron", serde(default = "fade", skip_serializing_if = "is_fade"))]
    pub(crate) fade: f32,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) inertial: bool,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) priority: i32,
}

impl Transition {
    /// From one state to another, or to the start of itself.
    pub fn new(from: impl Into<Name>, to: impl Into<Name>) -> Self {
        Self { from: Some(from.into()), ..Self::any(to) }
    }

    /// From any other state; on a trigger, also from `to` itself. In a file, leave `from` out.
    pub fn any(to: impl Into<Name>) -> Self {
        let to = to.into();
        Self { from: None, to, when: Vec::new(), exit: None, after: 0.0, fade: FADE, inertial: false, priority: 0 }
    }

    /// Adds a condition.
    #[must_use]
    pub fn when(mut self, condition: Condition) -> Self {
        self.when.push(condition);
        self
    }

    setters! {
        /// Waits until the state's first clip or blend space has played this share of its length since the state was
        /// entered. A nested machine is measured once it is in a state that has no transition of its own.
        exit(share: f32) = Some(share);
        /// Waits until the state has lasted this many seconds. Default 0.
        after(seconds: f32) = seconds;
        /// The seconds that it takes. Default 0.15.
        fade(seconds: f32) = seconds;
        /// Whether it switches at once and lets the difference in pose and velocity die away, so that only the new
        /// state is sampled. Default false: a cross-fade.
        inertial(inertial: bool) = inertial;
        /// Of those that are due together the highest goes first, then those from any state, then the first listed.
        priority(priority: i32) = priority;
    }
}

/// A test of one parameter.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize))]
#[non_exhaustive]
pub enum Condition {
    /// The switch is on, or the trigger was fired.
    Is(Name),
    /// The switch is off.
    Not(Name),
    /// The number is greater than this.
    Above(Name, f32),
    /// The number is less than this.
    Below(Name, f32),
    /// The whole number or switch is this.
    Equals(Name, i32),
    /// The whole number or switch is not this.
    Differs(Name, i32),
}
