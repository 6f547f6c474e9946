//! The figures of `sinew-anim-graph`: a full graph beside ozz's bare pipeline, and events under other step lengths.

#[path = "../../../anim-graph/tests/graph/random_runs.rs"]
mod random_runs;

use crate::{Report, workload};
use sinew_anim_graph::def::{
    Blend1d, Clip, Condition, Layer, Machine, Mark, Montage, Parameter, Part, Root, Slot, Transition,
};
use sinew_anim_graph::{Assets, Graph, GraphDef, GraphState, MontageId, Param, Scratch};
use sinew_rig::{JointId, ModelPose, Pose};
use std::hint::black_box;

const DT: f32 = 1.0 / 60.0;

/// On the workload's 64 joints: a state machine whose state is a 1D blend of two clips, a masked layer with a soft edge
/// at weight 0.7, and an upper-body montage with a window, with root motion on. Every tick samples at least four clips,
/// each on the joints where it shows: at full weight the montage hides the rest from the arms.
///
/// The montage is restarted every 1.5 s and the machine cross-fades to another such state every 2 s, and those
/// fades sample one and two clips more.
#[derive(Debug)]
pub struct Fighter {
    /// The graph.
    pub graph: Graph,
    speed: Param<f32>,
    resting: Param<bool>,
    attack: MontageId,
    scratch: Scratch,
    pose: Pose,
}

impl Default for Fighter {
    fn default() -> Self {
        Self::with_soft_edge(1)
    }
}

impl Fighter {
    /// The montage's weight rises over this many joints from the chest.
    fn with_soft_edge(joints: u16) -> Self {
        let skeleton = workload::skeleton();
        let machine = Machine::new("body")
            .state("move", Blend1d::new("speed", [("clip0", 0.0), ("clip1", 1.0)]))
            .state("rest", Blend1d::new("speed", [("clip2", 0.0), ("clip3", 1.0)]))
            .transition(Transition::new("move", "rest").when(Condition::Is("resting".into())))
            .transition(Transition::new("rest", "move").when(Condition::Not("resting".into())));
        let layer = Layer::new(machine, Clip::new("clip2")).part(Part::new("j2").soft(2)).weight(0.7);
        let def = GraphDef::new(Slot::new("arms", layer).part(Part::new("j4").soft(joints)))
            .parameter(Parameter::Float("speed".into(), 0.4))
            .parameter(Parameter::Bool("resting".into(), false))
            .montage(Montage::new("attack", "arms").clip("clip3").events([Mark::Window("trace".into(), 0.4, 0.7)]))
            .root_motion(Root::default());
        let assets = Assets::new(&skeleton).with_clips((0..4).map(|index| workload::clip(&skeleton, index)));
        let build = || {
            let graph = Graph::new(&def, &assets)?;
            let (speed, resting, attack) = (graph.param("speed")?, graph.param("resting")?, graph.montage("attack")?);
            let (scratch, pose) = (Scratch::new(&graph), Pose::new(&skeleton));
            Ok::<_, sinew_anim_graph::Error>(Self { graph, speed, resting, attack, scratch, pose })
        };
        build().expect("the graph is valid")
    }

    /// Sets the parameters of `tick` and advances `state`, without making a pose.
    pub fn update(&self, state: &mut GraphState, tick: usize) {
        assert!(state.set(self.speed, 0.2 + 0.005 * (tick % 120) as f32).is_ok());
        assert!(state.set(self.resting, tick % 240 >= 120).is_ok());
        if tick.is_multiple_of(90) {
            assert!(self.graph.play(state, self.attack).is_ok());
        }
        assert!(self.graph.update(state, DT).is_ok());
        black_box((self.graph.events(state).last(), state.root_motion()));
    }

    /// The whole tick, to model space.
    pub fn run(&mut self, state: &mut GraphState, tick: usize, out: &mut ModelPose) {
        self.update(state, tick);
        assert!(self.graph.pose(state, &mut self.scratch, &mut self.pose).is_ok());
        assert!(out.update(self.graph.skeleton(), &self.pose).is_ok());
        black_box(out);
    }
}

pub(super) fn measure(report: &mut Report) {
    let mut fighter = Fighter::default();
    let (mut state, mut out) = (GraphState::new(&fighter.graph), ModelPose::new(fighter.graph.skeleton()));
    report.race("anim-graph.update", "ozz", "pipeline", 2880, || {
        (0..2880).for_each(|tick| fighter.run(&mut state, tick, &mut out))
    });
    // The worst case: no joint of the montage has full weight, so nothing below it is hidden.
    let mut sheer = Fighter::with_soft_edge(16);
    let mut sheer_state = GraphState::new(&sheer.graph);
    report.race("anim-graph.update_nothing_hidden", "ozz", "pipeline", 2880, || {
        (0..2880).for_each(|tick| sheer.run(&mut sheer_state, tick, &mut out))
    });
    report.time("anim-graph.advance", 7200, || (0..7200).for_each(|tick| fighter.update(&mut state, tick)));
    report.time("anim-graph.joint_at", 2000, || {
        for step in 0..2000 {
            black_box(fighter.graph.joint_at(&state, JointId::new(33), step as f32 * DT / 2000.0));
        }
    });

    let graph = random_runs::graph();
    let mismatches = (0..10_000).filter_map(|seed| random_runs::split_mismatch(&graph, seed)).count();
    report.add("anim-graph.step_split.mismatches", mismatches as f64, "runs");

    // A copy of a new state, so that neither a warm-up nor spare room in the original can hide an allocation.
    let (mut busy, mut saved) = (GraphState::new(&graph).clone(), GraphState::new(&graph));
    let (mut scratch, mut pose, mut random) =
        (Scratch::new(&graph), Pose::new(graph.skeleton()), random_runs::Random(1));
    report.allocations("anim-graph.tick", || {
        for tick in 0..2000 {
            fighter.run(&mut state, tick, &mut out);
            if tick % 8 == 0 {
                random_runs::command(&graph, &mut busy, &mut random);
                saved.clone_from(&busy);
            }
            let _ = graph.update(&mut busy, DT);
            let _ = graph.pose(&busy, &mut scratch, &mut pose);
        }
    });
}
