//! The editable description of a graph. A graph file is these types in RON, field for field.
//!
//! Nothing here is checked until [`Graph::new`](crate::Graph::new).

/// Setters that take and return `self`, each named after its field.
macro_rules! setters {
    ($($(#[$doc:meta])+ $field:ident($value:ident: $ty:ty) = $stored:expr;)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $field(mut self, $value: $ty) -> Self {
            self.$field = $stored;
            self
        }
    )+};
}

#[cfg(feature = "ron")]
mod file;
mod machine;
mod montage;
mod name;
mod node;
mod weapons;

#[cfg(feature = "ron")]
use file::{Deserialize, Serialize, is_default};
pub use machine::{Condition, Machine, Transition};
pub use montage::{Mark, Montage, Section};
pub use name::{Name, Value};
pub use node::{Additive, Blend1d, Blend2d, Clip, Layer, Linked, Mirror, Modify, Node, Part, Reference, Slot};
pub use weapons::{Item, Weapon, Weapons};

/// A whole graph before it is built: parameters, nodes, montages and items, all by name.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct GraphDef {
    pub(crate) version: u32,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) parameters: Vec<Parameter>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) nodes: Vec<(Name, Node)>,
    pub(crate) output: Node,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) montages: Vec<Montage>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) items: Vec<Item>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) root_motion: Option<Root>,
}

impl GraphDef {
    /// The newest file version that this build reads.
    pub const VERSION: u32 = 1;

    /// A graph whose pose is that of `output`.
    pub fn new(output: impl Into<Node>) -> Self {
        Self {
            version: Self::VERSION,
            parameters: Vec::new(),
            nodes: Vec::new(),
            output: output.into(),
            montages: Vec::new(),
            items: Vec::new(),
            root_motion: None,
        }
    }

    /// Declares a parameter.
    #[must_use]
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Names a node, for [`Node::Use`]. Each use plays on its own.
    #[must_use]
    pub fn node(mut self, name: impl Into<Name>, node: impl Into<Node>) -> Self {
        self.nodes.push((name.into(), node.into()));
        self
    }

    /// Declares a montage. It replaces one of the same name in a linked graph.
    #[must_use]
    pub fn montage(mut self, montage: Montage) -> Self {
        self.montages.push(montage);
        self
    }

    /// Declares a carried item. It replaces one of the same name in a linked graph.
    #[must_use]
    pub fn item(mut self, item: Item) -> Self {
        self.items.push(item);
        self
    }

    setters! {
        /// Takes root motion off the pose. Without this, here or in a linked graph, clips play as they are.
        root_motion(root: Root) = Some(root);
    }
}

/// An input of a graph, with its value at the start.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize))]
#[non_exhaustive]
pub enum Parameter {
    /// A number.
    Float(Name, f32),
    /// A whole number.
    Int(Name, i32),
    /// A switch. As a weight or a number it is 0 or 1.
    Bool(Name, bool),
    /// A request that is seen at the start of the next update and then forgotten.
    Trigger(Name),
}

/// Which joint carries root motion, and how much of its motion is taken.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(default, deny_unknown_fields))]
pub struct Root {
    #[cfg_attr(feature = "ron", serde(skip_serializing_if = "is_default"))]
    pub(crate) joint: Option<Name>,
    pub(crate) yaw: bool,
    #[cfg_attr(feature = "ron", serde(skip_serializing_if = "is_default"))]
    pub(crate) vertical: bool,
    #[cfg_attr(feature = "ron", serde(skip_serializing_if = "is_default"))]
    pub(crate) steady: Option<bool>,
    #[cfg_attr(feature = "ron", serde(skip_serializing_if = "is_default"))]
    pub(crate) montages_only: bool,
}

impl Default for Root {
    fn default() -> Self {
        Self { joint: None, yaw: true, vertical: false, steady: None, montages_only: false }
    }
}

impl Root {
    setters! {
        /// The joint. By default it is the topmost above the hips that a clip moves, or else the hips; without a
        /// humanoid, the first joint.
        joint(joint: impl Into<Name>) = Some(joint.into());
        /// Whether turns about +Y are taken. Default true.
        yaw(take: bool) = take;
        /// Whether motion along +Y is taken. Default false.
        vertical(take: bool) = take;
        /// Whether only each clip's net travel is taken, at a steady speed, so that sway stays in the pose.
        /// By default true for the hips and false for any other joint.
        steady(steady: bool) = Some(steady);
        /// Whether only montages move the character, and other clips play on the spot. Default false.
        montages_only(only: bool) = only;
    }
}

/// The seconds that a transition or a montage's blend takes unless told otherwise.
const FADE: f32 = 0.15;
