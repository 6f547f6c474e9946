use proptest::prelude::*;
use sinew_anim_graph::def::*;
use sinew_anim_graph::glam::Vec3;
use sinew_anim_graph::rig::{self, JointId, Pose, Skeleton, Transform};
use sinew_anim_graph::{Assets, ErrorKind, Graph, GraphDef, GraphState, Play, Scratch, Status};

use crate::random_runs;
use crate::stage::*;

#[test]
fn mistakes_are_refused_by_name() {
    use ErrorKind::*;
    let machine = || Machine::new("m").state("idle", Node::Rest);
    let slot = || GraphDef::new(Slot::new("s", Node::Rest));
    let named = |name: &str| Node::Use(name.into());
    let line = |places: [f32; 2]| Blend1d::new("x", ["a", "b"].into_iter().zip(places));
    let cases = [
        (GraphDef::new(clip("wlak")), Unknown, "clip `wlak` (there is: a, b)"),
        (GraphDef::new(clip("a").speed("pace")), Unknown, "parameter `pace`"),
        (GraphDef::new(clip("a").speed("go")), Invalid, "`go`: it is Trigger"),
        (GraphDef::new(clip("a").speed(f32::NAN)), Invalid, "`speed` is NaN"),
        (GraphDef::new(clip("a").events([Mark::Window("w".into(), 0.5, 2.0)])), Invalid, "window `w`: `end` is 2"),
        (GraphDef::new(Slot::new("s", Node::Rest).part(Part::new("torso"))), Unknown, "joint `torso`"),
        (GraphDef::new(machine().transition(Transition::new("idle", "fly"))), Unknown, "state `fly`"),
        (GraphDef::new(machine().state("idle", Node::Rest)), Duplicate, "state `idle`"),
        (GraphDef::new(Machine::new("m")), Invalid, "`number of states` is 0"),
        (GraphDef::new(named("p")).node("p", Mirror::new(named("q"))).node("q", named("p")), Cycle, "p -> q -> p"),
        (GraphDef::new(Node::Rest).node("spare", Node::Rest), Invalid, "`spare`: nothing uses it"),
        (GraphDef::new(line([1.0, 1.0])), Invalid, "`b`: it has the same place in the blend space as `a`"),
        (GraphDef::new(line([0.0, f32::INFINITY])), Invalid, "`b`: its place"),
        (GraphDef::new(line([0.0, 1.0]).sync(["l", "r"])), Invalid, "`a`: its sync markers"),
        (GraphDef::new(line([0.0, 1.0]).sync(["left"])), Invalid, "`left`: no clip"),
        (GraphDef::new(Blend1d::new("x", [("a", 0.0)])), Invalid, "`number of clips` is 1"),
        (
            GraphDef::new(Blend2d::new("x", "y", [("a", (0.0, 0.0)), ("b", (1.0, 1.0)), ("a", (2.0, 2.0))])),
            Invalid,
            "one line",
        ),
        (GraphDef::new(Node::Base), Invalid, "`over` of a `Layer`"),
        (GraphDef::new(Linked::new("base")), Unknown, "graph `base`"),
        (slot().montage(Montage::new("a", "upper")), Unknown, "slot `upper`"),
        (slot().montage(Montage::new("a", "s").sections([Section::new("one").then("two")])), Unknown, "section `two`"),
        (slot().montage(Montage::new("a", "s").warp("lunge")), Unknown, "warp window `lunge`"),
        (slot().montage(Montage::new("b", "s").warp("w")), Invalid, "no `root_motion`"),
        (slot().item(Item::new("sword", "hip")), Unknown, "socket `hip`"),
        (slot().item(Item::new("sword", "back").on("grab", "grip_r")), Unknown, "event `grab`"),
        (slot().parameter(Parameter::Int("x".into(), 0)), Duplicate, "parameter `x`"),
    ];
    for (def, kind, expected) in cases {
        let error =
            build(def, [turned("a", 0.0).event("l", 0.0), turned("b", 0.0).window("w", 0.0, 1.0)]).expect_err(expected);
        assert!(error.kind() == kind && error.to_string().contains(expected), "{:?}: {error}", error.kind());
    }
}

#[test]
fn linked_cycles_foreign_clips_and_runaway_graphs_are_refused() {
    let mut builder = Skeleton::builder();
    builder.joint("only", None, Transform::IDENTITY);
    let foreign = rig::Clip::builder(&builder.build().unwrap(), "foreign", 1.0).build().unwrap();
    let [one, two, plain] =
        [GraphDef::new(Linked::new("two")), GraphDef::new(Linked::new("one")), GraphDef::new(Node::Rest)];
    let assets = Assets::new(&SKELETON).with_clips([foreign, turned("a", 0.0).build().unwrap()]);
    let assets = assets.with_graph("one", &one).with_graph("two", &two).with_graph("plain", &plain);
    let level = |n: u32| Node::Use(n.to_string().into());
    let doubling =
        (0..30).fold(GraphDef::new(level(0)), |def, n| def.node(n.to_string(), Layer::new(level(n + 1), level(n + 1))));
    let cases = [
        (one.clone(), "two -> one -> two"),
        (GraphDef::new(clip("foreign")), "for 1 joints"),
        (GraphDef::new(Linked::new("plain").clip("wlak", "a")), "clip slot `wlak`"),
        (doubling.node("30", Node::Rest), "more than 4096 nodes"),
    ];
    for (def, expected) in cases {
        let error = Graph::new(&def, &assets).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn bad_numbers_and_foreign_handles_change_nothing() {
    let graph = random_runs::graph();
    let (mut state, montage) = (GraphState::new(&graph), graph.montage("a").unwrap());
    let _ = graph.update(&mut state, 0.3);
    let _ = graph.update(&mut state, 0.0);
    let before = state.clone();
    for bad in [f32::NAN, f32::NEG_INFINITY] {
        let numbers = [
            state.set(graph.param("x").unwrap(), bad),
            graph.play(&mut state, Play::new(montage).speed(bad)),
            graph.set_speed(&mut state, montage, bad),
            graph.warp(&mut state, montage, Vec3::splat(bad), None),
            graph.warp(&mut state, montage, Vec3::ZERO, Some(bad)),
        ];
        let times = [
            graph.update(&mut state, bad),
            graph.update(&mut state, -1.0),
            graph.play(&mut state, Play::new(montage).at(bad)),
            graph.play(&mut state, Play::new(montage).blend_in(bad)),
            graph.drive(&mut state, montage, bad),
            graph.blend_from(&mut state, SKELETON.rest_pose(), bad),
            graph.pose_at(&state, bad, &mut Scratch::default(), &mut Pose::new(&SKELETON)),
        ];
        assert!(numbers == [Status::BadNumber; 5] && times == [Status::BadTime; 7] && state == before);
    }
    let mut other = Actor::new(GraphDef::new(clip("a")), [turned("a", 0.0)]);
    assert_eq!(graph.update(&mut other.state, DT), Status::Mismatch);
    assert_eq!(other.graph.play(&mut other.state, montage), Status::Mismatch);
    assert_eq!(graph.pose(&state, &mut Scratch::default(), &mut Pose::identity(3)), Status::Mismatch);
    assert!(graph.param::<bool>("x").unwrap_err().to_string().contains("it is Float"));
}

#[test]
fn endless_transitions_and_tiny_clips_do_not_hang() {
    let machine =
        Machine::new("m").state("a", clip("tiny")).state("b", Blend1d::new("x", [("tiny", 0.0), ("empty", 1.0)]));
    let def = GraphDef::new(machine.transition(Transition::new("a", "b")).transition(Transition::new("b", "a")));
    let empty = rig::Clip::builder(&SKELETON, "empty", 0.0).event("e", 0.0);
    let mut actor = Actor::new(def, [ramp("tiny", 1e-6, 0.0).event("p", 0.0), empty]);
    let entered = actor.step(10.0).log.iter().filter(|event| event.0.starts_with('>')).count();
    assert_eq!(entered, 10 * 1024 + 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..config() })]

    #[test]
    fn wild_numbers_leave_a_working_state(
        seed: u32,
        numbers in prop::collection::vec(prop::sample::select(vec![0.0, 1e-30, 0.3, -7.0, 1e9, f32::MAX, f32::INFINITY, f32::NAN]), 12),
    ) {
        static GRAPH: std::sync::LazyLock<Graph> = std::sync::LazyLock::new(random_runs::graph);
        let (mut state, mut random) = (GraphState::new(&GRAPH), random_runs::Random(seed));
        for &[x, y, time, dt] in numbers.as_chunks().0 {
            random_runs::command(&GRAPH, &mut state, &mut random);
            let _ = state.set(GRAPH.param("x").unwrap(), x);
            let _ = state.set(GRAPH.param("y").unwrap(), y);
            let ([a, b], mut pose) = (["a", "b"].map(|name| GRAPH.montage(name).unwrap()), Pose::new(&SKELETON));
            let _ = GRAPH.drive(&mut state, a, time);
            let _ = GRAPH.warp(&mut state, a, Vec3::new(x, 0.0, y), Some(time));
            let _ = GRAPH.play(&mut state, Play::new(b).at(x).blend_in(y));
            let _ = GRAPH.set_speed(&mut state, b, time);
            let _ = GRAPH.blend_from(&mut state, &pose, x);
            let _ = GRAPH.update(&mut state, dt);
            let _ = GRAPH.pose_at(&state, time, &mut Scratch::default(), &mut pose);
            prop_assert!(pose.iter().all(Transform::is_finite));
            prop_assert!(GRAPH.joint_at(&state, JointId::new(10), time).is_finite());
            prop_assert!(GRAPH.root_motion_ahead(&state, time).translation.is_finite());
            let _ = GRAPH.update(&mut state, DT);
            let text = format!("{state:?}");
            prop_assert!(!text.contains("NaN") && !text.contains("inf"));
        }
    }
}
