//! From a description to a graph: every name resolved, every value checked.

mod clips;
mod machine;
mod montage;
mod nodes;
pub(crate) mod space;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use sinew_rig::{Clip, Humanoid, JointId, Role, Skeleton};

use crate::def::{self, GraphDef, Name, Parameter};
use crate::eval::mirror::MirrorMap;
use crate::graph::ParamInfo;
use crate::handle::ParamKind;
use crate::tree::{Node, NodeId};
use crate::{Error, ErrorKind, Graph};

/// Durations in a definition, in seconds.
const SECONDS: RangeInclusive<f32> = 0.0..=Graph::MAX_STEP;

/// What the names in a [`GraphDef`] refer to: a skeleton with its roles, clips, and other graphs.
///
/// Graphs that are built from the same assets share their clips.
#[derive(Clone, Debug)]
pub struct Assets<'a> {
    skeleton: &'a Skeleton,
    humanoid: Option<&'a Humanoid>,
    clips: BTreeMap<String, Arc<Clip>>,
    graphs: BTreeMap<String, &'a GraphDef>,
}

impl<'a> Assets<'a> {
    /// A skeleton, with no clips yet.
    pub fn new(skeleton: &'a Skeleton) -> Self {
        Self { skeleton, humanoid: None, clips: BTreeMap::new(), graphs: BTreeMap::new() }
    }

    /// Lets joints be named by their roles.
    #[must_use]
    pub fn with_humanoid(mut self, humanoid: &'a Humanoid) -> Self {
        self.humanoid = Some(humanoid);
        self
    }

    /// Adds clips under their own names. A later clip replaces an earlier one of the same name.
    #[must_use]
    pub fn with_clips(mut self, clips: impl IntoIterator<Item = impl Into<Arc<Clip>>>) -> Self {
        self.clips.extend(clips.into_iter().map(Into::into).map(|clip| (clip.name().to_owned(), clip)));
        self
    }

    /// Adds a clip under any name, or replaces the one that has it.
    #[must_use]
    pub fn with_clip(mut self, name: impl Into<String>, clip: impl Into<Arc<Clip>>) -> Self {
        self.clips.insert(name.into(), clip.into());
        self
    }

    /// Adds a graph for [`Linked`](def::Linked) nodes to name.
    #[must_use]
    pub fn with_graph(mut self, name: impl Into<String>, graph: &'a GraphDef) -> Self {
        self.graphs.insert(name.into(), graph);
        self
    }
}

impl Graph {
    /// Builds `def` on `assets`, or names the first thing that is wrong with it.
    pub fn new(def: &GraphDef, assets: &Assets<'_>) -> Result<Self, Error> {
        let graph = Self {
            skeleton: assets.skeleton.clone(),
            fingerprint: 0,
            nodes: Vec::new(),
            output: 0,
            clips: Vec::new(),
            tracks: Vec::new(),
            montages: Vec::new(),
            items: Vec::new(),
            parameters: Vec::new(),
            curves: Vec::new(),
            names: Vec::new(),
            slots: Vec::new(),
            inputs: Vec::new(),
            states: Vec::new(),
            root: None,
            may_travel: Vec::new(),
            mirror: MirrorMap::default(),
            players: 0,
            machines: 0,
            weights: 0,
            depth: 0,
        };
        let mut builder =
            Builder { assets, graph, scopes: Vec::new(), nesting: 0, root: None, later: Later::default() };
        builder.graph.output = builder.scope(def, None, None)?;
        builder.finish()
    }
}

struct Builder<'a> {
    assets: &'a Assets<'a>,
    graph: Graph,
    /// The graph being built, then each linked graph that is being followed.
    scopes: Vec<Scope<'a>>,
    nesting: usize,
    /// The outermost root-motion setting, and the joint that it names.
    root: Option<(&'a def::Root, Option<JointId>)>,
    later: Later,
}

struct Scope<'a> {
    def: &'a GraphDef,
    link: Option<def::Linked>,
    /// Which of the link's clip slots and of the graph's named nodes have been used.
    slots_used: Vec<bool>,
    nodes_used: Vec<bool>,
    /// The named nodes that are being followed.
    following: Vec<usize>,
}

/// What can be settled only when all linked graphs are in. Each name comes with the linked graph that wrote it.
#[derive(Default)]
struct Later {
    /// The slot of each montage.
    slots: Vec<(Name, Option<Name>)>,
    /// Events that move items.
    events: Vec<(Name, Option<Name>)>,
    /// Additive layers whose reference is a clip's frame, from which root motion is still to be taken.
    references: Vec<(NodeId, usize, f32)>,
    /// Montages that warp.
    warps: Vec<(Name, Option<Name>)>,
}

pub(crate) fn version_error(version: u32, line: Option<u32>) -> Error {
    let message = format!("the file has version {version}, and this build reads version {}", GraphDef::VERSION);
    Error::new(ErrorKind::Version, line, message)
}

/// `value` if it lies in `range`; otherwise an error about the `field` of the `what` called `name`.
fn within(what: &str, name: &Name, field: &str, value: f32, range: RangeInclusive<f32>) -> Result<f32, Error> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::invalid(
        what,
        name,
        format!("`{field}` is {value}, but must be from {} to {}", range.start(), range.end()),
    ))
}

fn unique<'a>(what: &str, names: impl IntoIterator<Item = &'a Name>) -> Result<(), Error> {
    let mut seen = std::collections::BTreeSet::new();
    names.into_iter().find(|name| !seen.insert(name.as_str())).map_or(Ok(()), |name| Err(Error::duplicate(what, name)))
}

/// The place of `name` in `names`, to which it is added if it is new.
fn intern(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}

impl<'a> Builder<'a> {
    /// Builds a whole graph, the outermost or a linked one, and gives its output.
    fn scope(
        &mut self,
        def: &'a GraphDef,
        link: Option<&def::Linked>,
        base: nodes::BaseUse<'_>,
    ) -> Result<NodeId, Error> {
        if !(1..=GraphDef::VERSION).contains(&def.version) {
            return Err(version_error(def.version, None));
        }
        unique("node", def.nodes.iter().map(|node| &node.0))?;
        let (slots_used, nodes_used) =
            (vec![false; link.map_or(0, |link| link.clips.len())], vec![false; def.nodes.len()]);
        self.scopes.push(Scope { def, link: link.cloned(), slots_used, nodes_used, following: Vec::new() });
        self.parameters(&def.parameters)?;
        if let (None, Some(root)) = (self.root, &def.root_motion) {
            self.root = Some((root, root.joint.as_ref().map(|name| self.joint(name)).transpose()?));
        }
        self.montages(&def.montages)?;
        self.items(&def.items)?;
        let output = self.node(&def.output, base)?;
        match self.here().nodes_used.iter().position(|used| !used) {
            Some(index) => Err(Error::invalid("node", &def.nodes[index].0, "nothing uses it")),
            None => Ok(output),
        }
    }

    fn here(&mut self) -> &mut Scope<'a> {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    /// `name`, with the linked graph in which it stands.
    fn placed(&mut self, name: &Name) -> (Name, Option<Name>) {
        (name.clone(), self.here().link.as_ref().map(|link| link.graph.clone()))
    }

    /// A parameter that an outer graph has declared too is the same one, with the outer graph's starting value.
    fn parameters(&mut self, parameters: &[Parameter]) -> Result<(), Error> {
        let described = parameters.iter().map(|parameter| match parameter {
            Parameter::Float(name, start) => (name, ParamKind::Float, f64::from(*start)),
            Parameter::Int(name, start) => (name, ParamKind::Int, f64::from(*start)),
            Parameter::Bool(name, start) => (name, ParamKind::Bool, f64::from(*start)),
            Parameter::Trigger(name) => (name, ParamKind::Trigger, 0.0),
        });
        unique("parameter", described.clone().map(|parameter| parameter.0))?;
        for (name, kind, start) in described {
            if !start.is_finite() {
                return Err(Error::invalid("parameter", name, "its starting value is not finite"));
            }
            if self.graph.parameters.iter().all(|known| known.name != name.text) {
                self.graph.parameters.push(ParamInfo { name: name.text.clone(), kind, start });
            }
            self.graph.parameter(name, &[kind])?;
        }
        Ok(())
    }

    fn joint(&self, name: &Name) -> Result<JointId, Error> {
        let role = Role::from_name(name.as_str());
        let by_role = self.assets.humanoid.zip(role).map(|(humanoid, role)| humanoid.joint(role));
        let joint = by_role.or_else(|| self.assets.skeleton.find(name.as_str()));
        joint.filter(|joint| joint.index() < self.assets.skeleton.len()).ok_or_else(|| {
            let hint = if role.is_some() {
                " (it is a humanoid role, but no humanoid of this skeleton was given)"
            } else {
                ""
            };
            Error::new(ErrorKind::Unknown, name.line, format!("unknown joint `{name}`{hint}"))
        })
    }

    fn finish(mut self) -> Result<Graph, Error> {
        self.check_later()?;
        self.measure_clips()?;
        let mut graph = self.graph;
        if graph.nodes.iter().any(|node| matches!(node, Node::Mirror(_))) {
            graph.mirror = MirrorMap::new(&graph.skeleton, self.assets.humanoid);
        }
        let mut depths: Vec<usize> = Vec::new();
        for node in &graph.nodes {
            let deepest = node.children().into_iter().map(|child| depths[child]).max().unwrap_or(0);
            depths.push(match node {
                Node::Rest | Node::Base | Node::Input(_) | Node::Clip(_) => 1,
                Node::Space(_) => 2,
                Node::Mirror(_) | Node::Modify { .. } => deepest,
                Node::Slot { .. } => deepest.max(3),
                Node::Layer(_) | Node::Machine(_) => deepest + 1,
            });
        }
        graph.depth = depths[graph.output];
        graph.may_travel = may_travel(&graph);
        graph.fingerprint = fingerprint(&graph);
        Ok(graph)
    }
}

/// Whether each node has a source of root motion below it, or passes on that of a layer above it.
fn may_travel(graph: &Graph) -> Vec<bool> {
    let clips_travel: bool = graph.root.as_ref().is_some_and(|root| !root.montages_only);
    let (mut has_source, mut passes_on): (Vec<bool>, Vec<bool>) = (Vec::new(), Vec::new());
    for node in &graph.nodes {
        let any = |flags: &[bool]| node.children().into_iter().any(|child| flags[child]);
        has_source.push(match node {
            Node::Clip(_) | Node::Space(_) => clips_travel,
            Node::Slot { .. } => true,
            _ => any(&has_source),
        });
        passes_on.push(match node {
            Node::Base => true,
            Node::Layer(layer) => passes_on[layer.base],
            _ => any(&passes_on),
        });
    }
    has_source.into_iter().zip(passes_on).map(|(own, passed)| own || passed).collect()
}

/// A hash of every size that indices in a state depend on.
fn fingerprint(graph: &Graph) -> u64 {
    let counts = [graph.skeleton.len(), graph.players, graph.machines, graph.weights, graph.parameters.len()];
    let lists = [graph.slots.len(), graph.inputs.len(), graph.items.len(), graph.names.len(), graph.montages.len()];
    let nodes = graph.nodes.iter().map(|node| node.children().len());
    let tracks = graph.tracks.iter().map(|track| track.marks.len());
    let montages = graph.montages.iter().flat_map(|montage| [montage.slot, montage.sections.len()]);
    let sizes = counts.into_iter().chain(lists).chain(nodes).chain(tracks).chain(montages);
    sizes.fold(0xcbf2_9ce4_8422_2325, |hash, size| (hash ^ size as u64).wrapping_mul(0x0100_0000_01b3))
}
