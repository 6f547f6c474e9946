//! The built graph, and looking up names in it.

use std::marker::PhantomData;

use sinew_rig::{Skeleton, Socket};

use crate::def::Name;
use crate::eval::mirror::MirrorMap;
use crate::handle::ParamKind;
use crate::root::RootJoint;
use crate::tree::{ClipData, Item, Machine, Montage, Node, NodeId, Track};
use crate::{
    CurveId, Error, GraphState, InputId, ItemId, MontageId, Param, ParamValue, SectionId, SlotId, StateId, Trigger,
};

/// A checked, immutable graph for one skeleton, shared by any number of characters. Each has its own [`GraphState`].
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) skeleton: Skeleton,
    pub(crate) fingerprint: u64,
    pub(crate) nodes: Vec<Node>,
    pub(crate) output: NodeId,
    pub(crate) clips: Vec<ClipData>,
    pub(crate) tracks: Vec<Track>,
    pub(crate) montages: Vec<Montage>,
    pub(crate) items: Vec<Item>,
    pub(crate) parameters: Vec<ParamInfo>,
    pub(crate) curves: Vec<CurveInfo>,
    /// The names that events carry.
    pub(crate) names: Vec<String>,
    pub(crate) slots: Vec<String>,
    pub(crate) inputs: Vec<String>,
    /// Each state as `machine/state`.
    pub(crate) states: Vec<String>,
    pub(crate) root: Option<RootJoint>,
    /// Whether each node can give any root motion.
    pub(crate) may_travel: Vec<bool>,
    /// Empty unless a node needs it.
    pub(crate) mirror: MirrorMap,
    /// How many of each a state has.
    pub(crate) players: usize,
    pub(crate) machines: usize,
    pub(crate) weights: usize,
    /// The most poses that are in the making at once.
    pub(crate) depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct ParamInfo {
    pub name: String,
    pub kind: ParamKind,
    pub start: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct CurveInfo {
    pub name: String,
    pub stepped: bool,
}

/// A name that a definition wrote or a caller gave. Looking one up allocates only if it fails.
pub(crate) trait Key {
    fn text(&self) -> &str;
    fn to_name(&self) -> Name;
}

impl Key for Name {
    fn text(&self) -> &str {
        &self.text
    }

    fn to_name(&self) -> Name {
        self.clone()
    }
}

impl Key for str {
    fn text(&self) -> &str {
        self
    }

    fn to_name(&self) -> Name {
        self.into()
    }
}

/// The place of `name` among `names`, or an error that lists them.
pub(crate) fn find<'a>(
    what: &str,
    name: &(impl Key + ?Sized),
    names: impl IntoIterator<Item = &'a String, IntoIter: Clone>,
) -> Result<usize, Error> {
    let names = names.into_iter().map(String::as_str);
    names.clone().position(|known| known == name.text()).ok_or_else(|| Error::unknown(what, &name.to_name(), names))
}

impl Graph {
    /// The skeleton that it was built for.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The parameter of this name and type.
    pub fn param<T: ParamValue>(&self, name: &str) -> Result<Param<T>, Error> {
        Ok(Param(self.parameter(name, &[T::KIND])?, PhantomData))
    }

    /// The trigger of this name.
    pub fn trigger(&self, name: &str) -> Result<Trigger, Error> {
        self.parameter(name, &[ParamKind::Trigger]).map(Trigger)
    }

    /// The montage of this name.
    pub fn montage(&self, name: &str) -> Result<MontageId, Error> {
        find("montage", name, self.montages.iter().map(|montage| &self.names[montage.name]))
            .map(|index| MontageId(index as u32))
    }

    /// The section of this name in `montage`.
    pub fn section(&self, montage: MontageId, name: &str) -> Result<SectionId, Error> {
        let sections = self.montages.get(montage.index()).map_or(&[][..], |montage| &montage.sections);
        find("section", name, sections.iter().map(|section| &section.name)).map(|index| SectionId(montage, index))
    }

    /// The slot of this name.
    pub fn slot(&self, name: &str) -> Result<SlotId, Error> {
        find("slot", name, &self.slots).map(SlotId)
    }

    /// The state that `path` names as `machine/state`.
    pub fn state(&self, path: &str) -> Result<StateId, Error> {
        find("state", path, &self.states).map(StateId)
    }

    /// The curve of this name, which at least one of the graph's clips has.
    pub fn curve(&self, name: &str) -> Result<CurveId, Error> {
        find("curve", name, self.curves.iter().map(|curve| &curve.name)).map(CurveId)
    }

    /// The input pose of this name.
    pub fn input(&self, name: &str) -> Result<InputId, Error> {
        find("input", name, &self.inputs).map(InputId)
    }

    /// The item of this name.
    pub fn item(&self, name: &str) -> Result<ItemId, Error> {
        find("item", name, self.items.iter().map(|item| &item.name)).map(ItemId)
    }

    /// The length of a montage's time line, in seconds.
    pub fn duration(&self, montage: MontageId) -> f32 {
        self.montages.get(montage.index()).map_or(0.0, |montage| montage.duration as f32)
    }

    /// The slot in which a montage plays.
    pub fn slot_of(&self, montage: MontageId) -> SlotId {
        SlotId(self.montages.get(montage.index()).map_or(usize::MAX, |montage| montage.slot))
    }

    /// The socket in which an item is now; `None` for another graph's item.
    pub fn item_socket(&self, state: &GraphState, item: ItemId) -> Option<&Socket> {
        self.skeleton.sockets().get(*state.items.get(item.0)?)
    }

    /// Whether an item is away from its home socket.
    pub fn is_held(&self, state: &GraphState, item: ItemId) -> bool {
        self.items.get(item.0).zip(state.items.get(item.0)).is_some_and(|(item, &socket)| socket != item.home)
    }

    /// Whether `id` is the current state of a machine that is running.
    pub fn is_in(&self, state: &GraphState, id: StateId) -> bool {
        self.owns(state) && self.is_in_below(state, self.output, id.0)
    }

    fn is_in_below(&self, state: &GraphState, node: NodeId, id: usize) -> bool {
        let below = |node| self.is_in_below(state, node, id);
        match &self.nodes[node] {
            Node::Rest | Node::Base | Node::Input(_) | Node::Clip(_) | Node::Space(_) => false,
            Node::Mirror(base) | Node::Modify { base, .. } | Node::Slot { base, .. } => below(*base),
            Node::Layer(layer) => below(layer.base) || (state.weights[layer.level][1] > 0.0 && below(layer.over)),
            Node::Machine(machine) => {
                let current = &machine.states[state.machines[machine.index].current];
                current.id == id || below(current.node)
            }
        }
    }

    /// The parameter of this name, if it is of one of the `kinds`.
    pub(crate) fn parameter(&self, name: &(impl Key + ?Sized), kinds: &[ParamKind]) -> Result<usize, Error> {
        let index = find("parameter", name, self.parameters.iter().map(|parameter| &parameter.name))?;
        let kind = self.parameters[index].kind;
        if kinds.contains(&kind) {
            return Ok(index);
        }
        let wanted: Vec<String> = kinds.iter().map(|kind| format!("{kind:?}")).collect();
        Err(Error::invalid(
            "parameter",
            &name.to_name(),
            format!("it is {kind:?}, but must be {} here", wanted.join(" or ")),
        ))
    }

    /// Whether a transition can be due inside a step.
    pub(crate) fn has_timed_transitions(&self) -> bool {
        let states = self.nodes.iter().flat_map(|node| match node {
            Node::Machine(machine) => &machine.states[..],
            _ => &[],
        });
        states.flat_map(|state| &state.transitions).any(|own| own.exit.is_some() || own.after > 0.0)
    }

    /// Whether the graph has jumps of its own to hide, beside those that a caller's commands may make.
    pub(crate) fn has_jumps(&self) -> bool {
        let jumps = |machine: &Machine| {
            machine.states.iter().enumerate().any(|(from, state)| {
                let restarts = |to: usize| to == from || !machine.states[to].resumes;
                state.transitions.iter().any(|way| way.fade > 0.0 && (way.inertial || restarts(way.to)))
            })
        };
        self.montages.iter().any(|montage| montage.inertial)
            || self.nodes.iter().any(|node| matches!(node, Node::Machine(machine) if jumps(machine)))
    }

    pub(crate) fn owns(&self, state: &GraphState) -> bool {
        state.fingerprint == self.fingerprint
    }
}
