//! The nodes that make and change poses.

use glam::{Quat, Vec3};

#[cfg(feature = "ron")]
use super::file::{Deserialize, Serialize, is_default, is_one, one};
use super::{Machine, Mark, Name, Value, Weapons};

macro_rules! nodes {
    ($($(#[$doc:meta])+ $name:ident),+) => {
        /// Something that gives a pose.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "ron", derive(Serialize, Deserialize))]
        #[non_exhaustive]
        pub enum Node {
            /// The skeleton's rest pose.
            Rest,
            /// Within a [`Layer`], the pose of its base: a state in which the layer changes nothing.
            Base,
            /// A pose that the caller supplies under this name, such as a ragdoll's. It starts as the rest pose.
            Input(Name),
            /// The node that [`GraphDef::node`](super::GraphDef::node) named so.
            Use(Name),
            $($(#[$doc])+ $name(Box<$name>),)+
        }

        $(impl From<$name> for Node {
            fn from(node: $name) -> Self {
                Self::$name(Box::new(node))
            }
        })+
    };
}

nodes! {
    /// One clip.
    Clip,
    /// Clips along one parameter.
    Blend1d,
    /// Clips over two parameters.
    Blend2d,
    /// One pose over another.
    Layer,
    /// A difference added to a pose.
    Additive,
    /// Left and right swapped.
    Mirror,
    /// One joint changed.
    Modify,
    /// A place where montages play.
    Slot,
    /// A state machine.
    Machine,
    /// The draw, ready, attack and unready cycle.
    Weapons,
    /// Another graph.
    Linked
}

/// Plays one clip, in a loop unless told otherwise.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Clip {
    pub(crate) clip: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) once: bool,
    #[cfg_attr(feature = "ron", serde(default = "one", skip_serializing_if = "is_one"))]
    pub(crate) speed: Value,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) start: Option<f32>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) events: Vec<Mark>,
}

impl Clip {
    /// Loops the clip of this name.
    pub fn new(clip: impl Into<Name>) -> Self {
        Self { clip: clip.into(), once: false, speed: 1.0.into(), start: None, events: Vec::new() }
    }

    setters! {
        /// Whether it plays once and then holds its last frame. Default false.
        once(once: bool) = once;
        /// The speed; negative plays backwards. Default 1.
        speed(speed: impl Into<Value>) = speed.into();
        /// The time at which it starts, in seconds. By default the beginning, or the end when it plays backwards.
        start(seconds: f32) = Some(seconds);
        /// Events besides the clip's own.
        events(events: impl IntoIterator<Item = Mark>) = events.into_iter().collect();
    }
}

macro_rules! blend_space {
    ($(#[$doc:meta])+ $name:ident, $position:ty, $($axis:ident),+) => {
        $(#[$doc])+
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
        pub struct $name {
            $(pub(crate) $axis: Name,)+
            pub(crate) clips: Vec<(Name, $position)>,
            #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
            pub(crate) sync: Vec<Name>,
            #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
            pub(crate) match_speed: bool,
            #[cfg_attr(feature = "ron", serde(default = "one", skip_serializing_if = "is_one"))]
            pub(crate) speed: Value,
        }

        impl $name {
            /// Looping `clips`, up to 64, each at its place in the space of the named parameters.
            pub fn new<N: Into<Name>>($($axis: impl Into<Name>,)+ clips: impl IntoIterator<Item = (N, $position)>) -> Self {
                let clips = clips.into_iter().map(|(clip, at)| (clip.into(), at)).collect();
                Self { $($axis: $axis.into(),)+ clips, sync: Vec::new(), match_speed: false, speed: 1.0.into() }
            }

            setters! {
                /// The names of the clip events that keep the clips in step, in the order in which they come round.
                /// A clip may hold several rounds; one with none of them, such as an idle, plays at its own pace.
                /// Without markers, all clips start and end together.
                sync(markers: impl IntoIterator<Item = impl Into<Name>>) = markers.into_iter().map(Into::into).collect();
                /// Whether places are ground velocities, and the rate is set (from ¼ to 4) so that the feet keep pace
                /// with the parameters, also beyond the outermost clip. Default false.
                match_speed(matched: bool) = matched;
                /// A factor on the rate. Default 1.
                speed(speed: impl Into<Value>) = speed.into();
            }
        }
    };
}

blend_space! {
    /// Blends the two clips on either side of a parameter.
    Blend1d, f32, x
}

blend_space! {
    /// Blends the three clips around a point given by two parameters. The places must not all lie on one line.
    Blend2d, (f32, f32), x, y
}

/// Part of a body: a joint and all that hangs from it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Part {
    pub(crate) from: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) soft: u16,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) except: Vec<Name>,
}

impl Part {
    /// The joint or humanoid role `from`, and all below.
    pub fn new(from: impl Into<Name>) -> Self {
        Self { from: from.into(), soft: 0, except: Vec::new() }
    }

    setters! {
        /// The number of joints over which the weight rises to 1. Default 0.
        soft(joints: u16) = joints;
        /// Joints that are left out, each with all below it.
        except(joints: impl IntoIterator<Item = impl Into<Name>>) = joints.into_iter().map(Into::into).collect();
    }
}

macro_rules! layer {
    ($(#[$doc:meta])+ $name:ident, $top:ident $(, $more:ident: $ty:ty)?) => {
        $(#[$doc])+
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
        pub struct $name {
            pub(crate) base: Node,
            pub(crate) $top: Node,
            $(
                #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
                pub(crate) $more: $ty,
            )?
            #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
            pub(crate) part: Option<Part>,
            #[cfg_attr(feature = "ron", serde(default = "one", skip_serializing_if = "is_one"))]
            pub(crate) weight: Value,
            #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
            pub(crate) fade: f32,
        }

        impl $name {
            #[doc = concat!("`", stringify!($top), "` on top of `base`.")]
            pub fn new(base: impl Into<Node>, $top: impl Into<Node>) -> Self {
                let (base, $top) = (base.into(), $top.into());
                Self { base, $top, $($more: <$ty>::default(),)? part: None, weight: 1.0.into(), fade: 0.0 }
            }

            setters! {
                /// Limits it to part of the body.
                part(part: Part) = Some(part);
                /// Its weight, 0 to 1. Default 1. At 0 it costs nothing, and it starts afresh when the weight returns.
                weight(weight: impl Into<Value>) = weight.into();
                /// The seconds in which the weight follows its parameter from 0 to 1. Default 0, at once.
                fade(seconds: f32) = seconds;
            }
        }
    };
}

layer! {
    /// Blends one pose over another.
    Layer, over
}

layer! {
    /// Adds the difference between one pose and a reference to another, each joint about its own axes.
    Additive, add, reference: Reference
}

impl Additive {
    setters! {
        /// What the motion is measured from.
        reference(reference: Reference) = reference;
    }
}

/// The pose that an [`Additive`] layer's motion is measured from.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize))]
#[non_exhaustive]
pub enum Reference {
    /// The first frame of the first clip in the added node.
    #[default]
    FirstFrame,
    /// The skeleton's rest pose.
    Rest,
    /// The named clip at a time in seconds.
    Frame(Name, f32),
}

/// Swaps left and right in a pose and its root motion. The rest pose must be symmetric; joint axes need not be.
///
/// Joints pair up by humanoid role, and otherwise by names that differ in `l`/`r` or `left`/`right`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Mirror {
    pub(crate) base: Node,
}

impl Mirror {
    /// `base` in a mirror.
    pub fn new(base: impl Into<Node>) -> Self {
        Self { base: base.into() }
    }
}

/// Changes one joint's local transform. A scale of zero hides the joint and all that hangs from it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Modify {
    pub(crate) base: Node,
    pub(crate) joint: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) shift: Option<Vec3>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) turn: Option<Quat>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) scale: Option<f32>,
}

impl Modify {
    /// `base`, with `joint` still to be changed.
    pub fn new(base: impl Into<Node>, joint: impl Into<Name>) -> Self {
        Self { base: base.into(), joint: joint.into(), shift: None, turn: None, scale: None }
    }

    setters! {
        /// Moves the joint, in metres along the model's axes in the rest pose.
        shift(metres: Vec3) = Some(metres);
        /// Turns the joint, about the model's axes in the rest pose.
        turn(turn: Quat) = Some(turn);
        /// Multiplies the joint's scale.
        scale(factor: f32) = Some(factor);
    }
}

/// A place where montages play over a pose. With none playing it costs nothing.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Slot {
    pub(crate) name: Name,
    pub(crate) base: Node,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) part: Option<Part>,
}

impl Slot {
    /// A full-body slot over `base`.
    pub fn new(name: impl Into<Name>, base: impl Into<Node>) -> Self {
        Self { name: name.into(), base: base.into(), part: None }
    }

    setters! {
        /// Limits it to part of the body. Its montages give root motion only if that includes the root joint.
        part(part: Part) = Some(part);
    }
}

/// The output of another graph, supplied through [`Assets::with_graph`](crate::Assets::with_graph), with its parameters, montages
/// and items. With other clips in its slots, that graph is a template.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Linked {
    pub(crate) graph: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) clips: Vec<(Name, Name)>,
}

impl Linked {
    /// The graph of this name.
    pub fn new(graph: impl Into<Name>) -> Self {
        Self { graph: graph.into(), clips: Vec::new() }
    }

    /// Plays `clip` wherever that graph names `slot`.
    #[must_use]
    pub fn clip(mut self, slot: impl Into<Name>, clip: impl Into<Name>) -> Self {
        self.clips.push((slot.into(), clip.into()));
        self
    }
}
