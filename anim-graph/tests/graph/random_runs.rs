//! Random play on a graph with every kind of node, which the properties assert on and the benchmark report counts.

use sinew_anim_graph::def::*;
use sinew_anim_graph::glam::{Quat, Vec3, vec3};
use sinew_anim_graph::rig::{self, Track, mannequin};
use sinew_anim_graph::{Assets, EventKind, Graph, GraphDef, GraphState, Play};

/// Steps are whole numbers of these, which add up without rounding, so that two cuts of a run end at the same time.
pub const GRAIN: f32 = 1.0 / 4096.0;

pub struct Random(pub u32);

impl Random {
    pub fn below(&mut self, count: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((u64::from(self.0) * u64::from(count)) >> 32) as u32
    }

    /// Often a multiple of a quarter, so that events fall on the ends of steps and on each other.
    pub fn number(&mut self, low: f32, high: f32) -> f32 {
        let number = low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32;
        if self.below(2) == 0 { (number * 4.0).round() / 4.0 } else { number }
    }
}

pub fn graph() -> Graph {
    let skeleton = mannequin::skeleton();
    let clips = [("a", 1.0), ("b", 0.7), ("c", 0.5), ("d", 1.25), ("idle", 2.0)].map(|(name, length): (&str, f32)| {
        let swing = [0.0, 0.25, 0.75, 1.0].map(|t| {
            (t * length, Quat::from_scaled_axis(vec3(length, 0.5, -0.3) * (t * std::f32::consts::TAU).sin() * 0.5))
        });
        let clip = ["spine_02", "upperarm_r", "thigh_l"]
            .iter()
            .fold(rig::Clip::builder(&skeleton, name, length), |clip, &joint| {
                clip.rotation(joint, Track::linear(swing))
            });
        let clip = if name == "idle" { clip } else { clip.event("l", 0.25 * length).event("r", 0.8 * length) };
        clip.translation("root", Track::linear([(0.0, Vec3::ZERO), (length, vec3(0.3, 0.0, length))]))
            .event(format!("{name} first"), 0.0)
            .event(format!("{name} last"), length)
            .window(format!("{name} whole"), 0.0, length)
            .window(format!("{name} early"), 0.125, 0.25)
            .window(format!("{name} late"), 0.25, 0.45)
            .window(format!("{name} empty"), 0.3, 0.3)
            .build()
            .unwrap()
    });
    let is = |name: &str| Condition::Is(name.into());
    let places = [("idle", (0.0, 0.0)), ("a", (0.0, 1.0)), ("b", (1.0, 0.0)), ("c", (-1.0, -1.0))];
    let combo = Machine::new("combo")
        .state("one", Clip::new("c").once(true))
        .state("two", Mirror::new(Clip::new("d").once(true).speed(-1.5)))
        .transition(Transition::new("one", "two").exit(0.5).inertial(true));
    let machine = Machine::new("body")
        .state("move", Blend2d::new("x", "y", places).sync(["l", "r"]).match_speed(true))
        .state("combo", combo)
        .state("scrub", Clip::new("a").speed("x"))
        .state("line", Blend1d::new("y", [("b", 0.0), ("d", 1.0)]).speed("x"))
        .transition(Transition::any("combo").when(is("go")))
        .transition(Transition::new("combo", "move").exit(1.0))
        .transition(Transition::new("move", "scrub").when(is("on")).exit(1.5).fade(0.4))
        .transition(Transition::new("scrub", "line").after(0.5))
        .transition(Transition::new("line", "move").exit(0.75).inertial(true));
    let layer =
        Layer::new(machine, Clip::new("b").speed(2.0)).part(Part::new("spine_01").soft(1)).weight("on").fade(0.2);
    let slots = Slot::new(
        "body",
        Slot::new("arms", Additive::new(layer, Clip::new("c")).weight("y")).part(Part::new("spine_02")),
    );
    let sections = [
        Section::new("in").to(0.25),
        Section::new("loop").from(0.25).to(0.5).then("loop"),
        Section::new("out").clip("c"),
    ];
    let def = GraphDef::new(slots)
        .parameter(Parameter::Float("x".into(), 0.0))
        .parameter(Parameter::Float("y".into(), 0.0))
        .parameter(Parameter::Bool("on".into(), false))
        .parameter(Parameter::Trigger("go".into()))
        .root_motion(Root::default())
        .montage(Montage::new("d", "body").sections(sections))
        .montage(Montage::new("a", "body").inertial(true).warp("a late"))
        .montage(Montage::new("b", "arms"));
    Graph::new(&def, &Assets::new(&skeleton).with_clips(clips)).unwrap()
}

/// Gives random commands to a character.
pub fn command(graph: &Graph, state: &mut GraphState, random: &mut Random) {
    let montage = graph.montage(["a", "b", "d"][random.below(3) as usize]).unwrap();
    let section = graph.section(graph.montage("d").unwrap(), ["in", "loop", "out"][random.below(3) as usize]).unwrap();
    let _ = match random.below(12) {
        0 | 1 => state.set(graph.param("x").unwrap(), random.number(-2.0, 2.0)),
        2 => state.set(graph.param("y").unwrap(), random.number(-1.0, 2.0)),
        3 | 4 => state.set(graph.param("on").unwrap(), random.below(3) > 0),
        5 => state.fire(graph.trigger("go").unwrap()),
        6 | 7 => graph.play(state, Play::new(montage).at(random.number(-0.5, 0.5)).speed(random.number(0.25, 2.0))),
        8 => graph.stop(state, graph.slot_of(montage)),
        9 => graph.queue(state, section),
        10 => graph.jump(state, section),
        _ => graph.warp(state, montage, Vec3::ONE, Some(1.0)),
    };
}

/// The events of run `seed`, with their times: eight rounds of commands, each followed by up to 2 s in one step or,
/// with `cuts`, in random steps.
pub fn events(graph: &Graph, seed: u32, mut cuts: Option<Random>) -> Vec<(String, EventKind, f64)> {
    let (mut state, mut random, mut clock, mut log) = (GraphState::new(graph), Random(seed), 0.0, Vec::new());
    for _ in 0..8 {
        (0..3).for_each(|_| command(graph, &mut state, &mut random));
        let mut left = ((random.number(0.0, 2.0) / GRAIN) as u32).max(1);
        while left > 0 {
            let grains = cuts.as_mut().map_or(left, |cuts| ((cuts.number(0.0, 0.4) / GRAIN) as u32).clamp(1, left));
            let _ = graph.update(&mut state, grains as f32 * GRAIN);
            log.extend(
                graph.events(&state).map(|event| (event.name.to_owned(), event.kind, clock + f64::from(event.time))),
            );
            clock += f64::from(grains as f32 * GRAIN);
            left -= grains;
        }
    }
    log
}

/// Where the events of run `seed` first differ, in name, kind, order or by over a microsecond, when it is cut up.
pub fn split_mismatch(graph: &Graph, seed: u32) -> Option<String> {
    let (whole, cut) = (events(graph, seed, None), events(graph, seed, Some(Random(!seed))));
    let same = whole.iter().zip(&cut).take_while(|(a, b)| a.0 == b.0 && a.1 == b.1 && (a.2 - b.2).abs() < 1e-6).count();
    let from =
        |log: &[(String, EventKind, f64)]| format!("{:?}", &log[same.saturating_sub(1)..log.len().min(same + 3)]);
    (same < whole.len().max(cut.len())).then(|| format!("seed {seed}: {} against {}", from(&whole), from(&cut)))
}
