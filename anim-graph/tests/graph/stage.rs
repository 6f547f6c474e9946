//! Clips whose poses say what time it is, and a character to play them on.

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use sinew_anim_graph::def::{self, Condition, Parameter};
use sinew_anim_graph::glam::{Quat, Vec3};
use sinew_anim_graph::rig::{Clip, ClipBuilder, Pose, Skeleton, Track, mannequin};
use sinew_anim_graph::{Assets, Error, EventKind, Graph, GraphDef, GraphState, ParamValue, RootMotion, Scratch};
use std::sync::LazyLock;

pub const DT: f32 = 1.0 / 60.0;
pub static SKELETON: LazyLock<Skeleton> = LazyLock::new(mannequin::skeleton);

pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

/// A clip in which the head and the left foot are at x = `from` plus the time.
pub fn ramp(name: &str, duration: f32, from: f32) -> ClipBuilder<'static> {
    let track = Track::linear([(0.0, Vec3::X * from), (duration, Vec3::X * (from + duration))]);
    Clip::builder(&SKELETON, name, duration)
        .tolerance(1e-4)
        .translation("head", track.clone())
        .translation("foot_l", track)
}

/// A clip of one second that holds the head at `degrees` of yaw.
pub fn turned(name: &str, degrees: f32) -> ClipBuilder<'static> {
    Clip::builder(&SKELETON, name, 1.0).rotation("head", Track::constant(Quat::from_rotation_y(degrees.to_radians())))
}

/// A clip whose root travels steadily by `travel`.
pub fn travelling(name: &str, duration: f32, travel: Vec3) -> ClipBuilder<'static> {
    ramp(name, duration, 0.0).translation("root", Track::linear([(0.0, Vec3::ZERO), (duration, travel)]))
}

pub fn clip(name: &str) -> def::Clip {
    def::Clip::new(name)
}

pub fn is(name: &str) -> Condition {
    Condition::Is(name.into())
}

/// Adds the parameters that tests draw on.
pub fn with_parameters(def: GraphDef) -> GraphDef {
    let parameters = ["x", "y"].map(|name| Parameter::Float(name.into(), 0.0)).into_iter();
    let others = [Parameter::Bool("on".into(), false), Parameter::Int("n".into(), 0), Parameter::Trigger("go".into())];
    parameters.chain(others).fold(def, GraphDef::parameter)
}

pub fn build(def: GraphDef, clips: impl IntoIterator<Item = ClipBuilder<'static>>) -> Result<Graph, Error> {
    let humanoid = mannequin::humanoid();
    let assets =
        Assets::new(&SKELETON).with_humanoid(&humanoid).with_clips(clips.into_iter().map(|clip| clip.build().unwrap()));
    Graph::new(&with_parameters(def), &assets)
}

#[derive(Clone)]
pub struct Actor {
    pub graph: Graph,
    pub state: GraphState,
    pub clock: f64,
    pub travelled: RootMotion,
    /// Every event so far as `name`, `name+` (open), `name-` (close), `>state`, `montage.` or `montage!`, with its time.
    pub log: Vec<(String, f64)>,
}

impl Actor {
    pub fn new(def: GraphDef, clips: impl IntoIterator<Item = ClipBuilder<'static>>) -> Self {
        Self::on(build(def, clips).unwrap())
    }

    pub fn on(graph: Graph) -> Self {
        Self { state: GraphState::new(&graph), graph, clock: 0.0, travelled: RootMotion::ZERO, log: Vec::new() }
    }

    pub fn set<T: ParamValue>(&mut self, name: &str, value: T) -> &mut Self {
        let _ = self.state.set(self.graph.param(name).unwrap(), value);
        self
    }

    pub fn go(&mut self) -> &mut Self {
        let _ = self.state.fire(self.graph.trigger("go").unwrap());
        self
    }

    pub fn play(&mut self, montage: &str) -> &mut Self {
        assert!(self.graph.play(&mut self.state, self.graph.montage(montage).unwrap()).is_ok());
        self
    }

    pub fn step(&mut self, dt: f32) -> &mut Self {
        let _ = self.graph.update(&mut self.state, dt);
        for event in self.graph.events(&self.state) {
            let name = match event.kind {
                EventKind::Open => format!("{}+", event.name),
                EventKind::Close => format!("{}-", event.name),
                EventKind::Entered => format!(">{}", event.name),
                EventKind::Finished => format!("{}.", event.name),
                EventKind::Interrupted => format!("{}!", event.name),
                _ => event.name.into(),
            };
            self.log.push((name, self.clock + f64::from(event.time)));
        }
        self.clock += f64::from(self.state.last_step());
        self.travelled = self.travelled.then(self.state.root_motion());
        self
    }

    pub fn steps(&mut self, count: usize, dt: f32) -> &mut Self {
        (0..count).fold(self, |actor, _| actor.step(dt))
    }

    /// The log as one line, with times to the millisecond.
    pub fn story(&self) -> String {
        let event = |(name, time): &(String, f64)| format!("{name}@{}", (time * 1000.0).round() / 1000.0);
        self.log.iter().map(event).collect::<Vec<_>>().join(" ")
    }

    pub fn pose(&self) -> Pose {
        let mut pose = Pose::new(self.graph.skeleton());
        assert!(self.graph.pose(&self.state, &mut Scratch::default(), &mut pose).is_ok());
        pose
    }

    pub fn x(&self, joint: &str) -> f32 {
        self.pose().translation(SKELETON.joint(joint).unwrap()).x
    }

    pub fn head(&self) -> f32 {
        self.x("head")
    }

    /// The head's yaw in degrees.
    pub fn yaw(&self) -> f32 {
        let ahead = self.pose().rotation(SKELETON.joint("head").unwrap()) * Vec3::Z;
        ahead.x.atan2(ahead.z).to_degrees()
    }

    pub fn is_in(&self, path: &str) -> bool {
        self.graph.is_in(&self.state, self.graph.state(path).unwrap())
    }
}

#[track_caller]
pub fn near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 1e-3, "{actual} is not {expected}");
}
