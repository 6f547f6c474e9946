//! The animation graph of a kind: generated from its clips, or hand-made and checked against them.

use super::body::{Body, ROOT};
use super::library::GaitSample;
use crate::Error;
use sinew_anim_graph::def::{
    self, Blend2d, Condition, Layer, Machine, Montage, Node, Parameter, Part, Root, Slot, Transition,
};
use sinew_anim_graph::{Assets, CurveId, Graph, GraphDef, MontageId, Param, SlotId};
use sinew_rig::Clip;
use std::collections::BTreeMap;

/// The curves that say whether the left and the right foot are on the ground: above a half when they are.
pub const CONTACT_CURVES: [&str; 2] = ["left_contact", "right_contact"];
/// The curve of the heading of the hips that the upper body was posed for, in radians.
pub const HIPS_CURVE: &str = "hips_heading";
/// The events by which gaits are kept in step.
pub const STEP_MARKS: [&str; 2] = ["left", "right"];

/// Seconds in which a move gives way, the stance changes, and the guard goes up and comes down.
const BLEND_OUT: f32 = 0.25;
const STANCE_FADE: f32 = 0.2;
const GUARD_UP: f32 = 0.14;
const GUARD_DOWN: f32 = 0.25;

/// A montage to be made from the clip of its name.
#[derive(Clone, Debug)]
pub struct MontagePlan {
    /// Whether it leaves the legs to walk.
    pub upper_body: bool,
    /// In seconds.
    pub blend_in: f32,
}

/// The clips of a generated graph, by name.
pub struct Plan {
    pub idle: String,
    pub gaits: Vec<GaitSample>,
    /// For each loadout: what the upper body holds over the legs, and its guard.
    pub stances: Vec<Option<String>>,
    pub guards: Vec<Option<String>>,
    pub montages: BTreeMap<String, MontagePlan>,
}

/// What a fighter sets and reads in its graph. A hand-made graph may lack any of it.
#[derive(Debug)]
pub struct Handles {
    /// The velocity in model space: to the left, and forward.
    pub side: Option<Param<f32>>,
    pub ahead: Option<Param<f32>>,
    /// The index of the loadout in hand, or -1 while none is.
    pub loadout: Option<Param<i32>>,
    /// The same while the guard is up, and -1 otherwise.
    pub guard: Option<Param<i32>>,
    /// How firmly the stance is held, from 0 to 1. A runner's arms swing instead.
    pub stance: Option<Param<f32>>,
    pub contacts: [Option<CurveId>; 2],
    pub hips: Option<CurveId>,
    /// The slot whose montages pose the whole body.
    pub body_slot: Option<SlotId>,
}

impl Plan {
    /// `spine` names the joint at which the upper body starts.
    pub fn to_def(&self, spine: &str) -> GraphDef {
        let gaits = self.gaits.iter().map(|gait| (gait.clip.as_str(), (gait.velocity.x, gait.velocity.z)));
        let legs = Blend2d::new("side", "ahead", [(self.idle.as_str(), (0.0, 0.0))].into_iter().chain(gaits));
        let upper = || Part::new(spine);
        let stance =
            Layer::new(legs.sync(STEP_MARKS).match_speed(true), chooser("loadout", &self.stances, [STANCE_FADE; 2]));
        let guard = Layer::new(
            stance.part(upper()).weight("stance").fade(STANCE_FADE),
            chooser("guard", &self.guards, [GUARD_UP, GUARD_DOWN]),
        );
        let floats =
            [("side", 0.0), ("ahead", 0.0), ("stance", 1.0)].map(|(name, start)| Parameter::Float(name.into(), start));
        let ints = ["loadout", "guard"].map(|name| Parameter::Int(name.into(), -1));
        let def: GraphDef = GraphDef::new(Slot::new("body", Slot::new("upper", guard.part(upper())).part(upper())));
        let def: GraphDef = floats.into_iter().chain(ints).fold(def, GraphDef::parameter);
        let montage = |(name, plan): (&String, &MontagePlan)| {
            Montage::new(name.as_str(), if plan.upper_body { "upper" } else { "body" })
                .blend_in(plan.blend_in)
                .blend_out(BLEND_OUT)
        };
        self.montages.iter().map(montage).fold(def, GraphDef::montage)
    }
}

/// A machine that plays the clip with the index that `parameter` holds, and otherwise shows what is under it.
fn chooser(parameter: &str, clips: &[Option<String>], [fade_in, fade_out]: [f32; 2]) -> Machine {
    let to = |state: &str, index: i32, fade: f32| {
        Transition::any(state).when(Condition::Equals(parameter.into(), index)).fade(fade)
    };
    let mut machine: Machine = Machine::new(parameter).state("none", Node::Base).transition(to("none", -1, fade_out));
    for (index, clip) in (0..).zip(clips) {
        let (state, node) =
            (format!("{parameter} {index}"), clip.as_deref().map_or(Node::Base, |clip| def::Clip::new(clip).into()));
        machine = machine.state(state.as_str(), node).transition(to(&state, index, fade_in));
    }
    machine
}

/// Only montages move the root: the mover gives a gait its speed.
pub fn build(body: &Body, def: &GraphDef, clips: BTreeMap<String, Clip>) -> Result<(Graph, Handles), Error> {
    let def: GraphDef = def.clone().root_motion(Root::default().joint(body.skeleton().name(ROOT)).montages_only(true));
    let graph: Graph =
        Graph::new(&def, &Assets::new(body.skeleton()).with_humanoid(&body.humanoid).with_clips(clips.into_values()))?;
    let handles = Handles {
        side: graph.param("side").ok(),
        ahead: graph.param("ahead").ok(),
        loadout: graph.param("loadout").ok(),
        guard: graph.param("guard").ok(),
        stance: graph.param("stance").ok(),
        contacts: CONTACT_CURVES.map(|name| graph.curve(name).ok()),
        hips: graph.curve(HIPS_CURVE).ok(),
        body_slot: graph.slot("body").ok(),
    };
    Ok((graph, handles))
}

/// The montage of a move, which must last as long as the move's clip, so that its times are the clip's.
pub fn move_montage(graph: &Graph, name: &str, clip_duration: f32) -> Result<MontageId, Error> {
    let montage: MontageId =
        graph.montage(name).map_err(|_| Error::new(format!("the graph has no montage for the move `{name}`")))?;
    let duration: f32 = graph.duration(montage);
    if (duration - clip_duration).abs() > 1e-3 {
        return Err(Error::new(format!(
            "montage `{name}` lasts {duration:.3} s, and the clip of its move {clip_duration:.3} s"
        )));
    }
    Ok(montage)
}
