//! A built graph's parts: checked, with every name turned into an index.

use std::sync::Arc;

use sinew_rig::{Clip, JointId, Mask, Pose, Transform};

use crate::build::space::Layout;
use crate::root::{RootMotion, RootTrack};

/// Times closer than this many seconds are the same instant. Clocks are `f64`, so rounding stays far below it and an
/// event falls on the same side of a step's end however the steps were cut.
pub(crate) const INSTANT: f64 = 1e-9;
/// No loop comes round more often than this in a second, which bounds the work of a step.
pub(crate) const MAX_LAPS: f64 = 200.0;

pub(crate) type NodeId = usize;

/// Every use of a node has its own copy, so nodes form a tree. Children come before their parents.
#[derive(Clone, Debug)]
pub(crate) enum Node {
    Rest,
    Base,
    Input(usize),
    Clip(ClipNode),
    Space(Space),
    Layer(LayerNode),
    Mirror(NodeId),
    Modify { base: NodeId, joint: JointId, change: Transform },
    Slot { base: NodeId, slot: usize, mask: Option<Mask> },
    Machine(Machine),
}

impl Node {
    pub fn children(&self) -> Vec<NodeId> {
        match self {
            Self::Rest | Self::Base | Self::Input(_) | Self::Clip(_) | Self::Space(_) => Vec::new(),
            Self::Layer(layer) => vec![layer.base, layer.over],
            Self::Mirror(base) | Self::Modify { base, .. } | Self::Slot { base, .. } => vec![*base],
            Self::Machine(machine) => machine.states.iter().map(|state| state.node).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Number(f32),
    Parameter(usize),
}

impl Source {
    pub fn get(self, parameters: &[f64]) -> f64 {
        match self {
            Self::Number(number) => number.into(),
            Self::Parameter(index) => parameters[index],
        }
    }
}

/// A clip with what the graph has worked out about it.
#[derive(Clone, Debug)]
pub(crate) struct ClipData {
    pub name: String,
    pub clip: Arc<Clip>,
    pub root: Option<RootTrack>,
    /// For each of the graph's curves, its index in this clip.
    pub curves: Vec<Option<usize>>,
}

impl ClipData {
    #[inline]
    pub fn motion(&self, from: f64, to: f64) -> RootMotion {
        self.root.as_ref().map_or(RootMotion::ZERO, |root| root.at(from as f32).to(root.at(to as f32)))
    }
}

/// A clip in one use, with the events that it has there.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub clip: usize,
    pub duration: f64,
    pub marks: Vec<Mark>,
    /// In order of time.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub name: usize,
    pub start: f64,
    pub end: Option<f64>,
}

/// A point event, or one end of a window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub time: f64,
    pub mark: usize,
    pub is_end: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ClipNode {
    pub player: usize,
    pub track: usize,
    pub looping: bool,
    pub speed: Source,
    pub start: Option<f32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub player: usize,
    /// The first of its samples' entries in the state's weights.
    pub weights: usize,
    pub axes: [Source; 2],
    pub layout: Layout,
    pub samples: Vec<Sample>,
    /// The markers in one round.
    pub beats: usize,
    pub match_speed: bool,
    /// The most speed at which no sample comes round too often.
    pub max_speed: f64,
    pub speed: Source,
}

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub track: usize,
    /// The rising times of its markers from the round's first, and that one again a lap later. Empty if it is not in step.
    pub markers: Vec<f64>,
    /// The mean seconds between them; zero if it has none.
    pub mean_beat: f64,
    /// Of its track.
    pub duration: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct LayerNode {
    /// Its entry in the state's weights.
    pub level: usize,
    pub base: NodeId,
    pub over: NodeId,
    pub mask: Option<Mask>,
    pub weight: Source,
    pub fade: f32,
    /// What an additive layer is measured from.
    pub reference: Option<Pose>,
    /// Whether `over` may show the base.
    pub shows_base: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    pub name: String,
    pub index: usize,
    /// The first of its states' entries in the state's weights.
    pub weights: usize,
    pub states: Vec<MachineState>,
}

#[derive(Clone, Debug)]
pub(crate) struct MachineState {
    pub name: usize,
    /// Shared by all copies of the machine.
    pub id: usize,
    pub node: NodeId,
    /// Whether it goes on where it is, if it is entered while still fading out.
    pub resumes: bool,
    /// Whether only transitions from any state lead out of it.
    pub is_final: bool,
    /// In the order in which they are tried.
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub to: usize,
    pub tests: Vec<Test>,
    pub on_trigger: bool,
    pub exit: Option<f64>,
    pub after: f64,
    pub fade: f32,
    pub inertial: bool,
    pub label: String,
}

/// Holds if a parameter is from `least` to `most`, or if it is not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub parameter: usize,
    pub least: f64,
    pub most: f64,
    pub holds: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Montage {
    pub name: usize,
    pub slot: usize,
    pub sections: Vec<Section>,
    pub duration: f64,
    pub blend_in: f32,
    pub blend_out: f32,
    pub inertial: bool,
    /// The name of the warp window.
    pub warp: Option<usize>,
    pub max_warp: f32,
    pub max_speed: f64,
    /// Whether its slot includes the root joint anywhere.
    pub moves_root: bool,
}

impl Montage {
    /// The place on its time line of `time` in a section's clip.
    pub fn position(&self, section: usize, time: f64) -> f64 {
        let section = &self.sections[section];
        section.offset + time.clamp(section.from, section.to) - section.from
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub name: String,
    pub track: usize,
    /// Its range in the clip, and where it starts on the montage's time line.
    pub from: f64,
    pub to: f64,
    pub offset: f64,
    pub next: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub name: String,
    /// Indices into the skeleton's sockets.
    pub home: usize,
    /// Each event's name and the socket that it moves the item to.
    pub moves: Vec<(usize, usize)>,
}
