//! Clips, blend spaces, layers, mirrors, inputs and curves.

use proptest::prelude::*;
use sinew_anim_graph::def::*;
use sinew_anim_graph::glam::{Quat, Vec2, Vec3, vec3};
use sinew_anim_graph::rig::{self, Pose, Skeleton, Track, Transform};
use sinew_anim_graph::{Assets, Graph, GraphDef};

use crate::stage::*;

#[test]
fn clips_play_at_any_speed_and_backwards() {
    let clips = || [ramp("a", 1.0, 0.0).event("p", 0.25).window("w", 0.5, 0.75)];
    let mut actor = Actor::new(GraphDef::new(clip("a").once(true).speed(-2.0)), clips());
    near(actor.step(0.1).head(), 0.8);
    assert_eq!(actor.step(5.0).story(), "w+@0.125 w-@0.25 p@0.375");
    near(actor.head(), 0.0);

    let mut actor = Actor::new(GraphDef::new(clip("a").speed("x")), clips());
    actor.set("x", 1.0).step(0.6).set("x", 0.0).step(0.4).set("x", -1.0).step(1.0);
    assert_eq!(actor.story(), "p@0.25 w+@0.5 w-@1.1 p@1.35 w+@1.85");
    near(actor.head(), 0.6);
}

/// Walk and run with footfalls at different shares of their lengths; the run holds two strides.
fn gaits() -> [rig::ClipBuilder<'static>; 3] {
    let run = travelling("run", 1.2, Vec3::Z * 4.8).event("r", 0.1).event("l", 0.4).event("r", 0.7).event("l", 1.0);
    [ramp("idle", 5.0, 0.0), travelling("walk", 1.0, Vec3::Z * 1.5).event("l", 0.1).event("r", 0.7), run]
}

fn locomotion() -> Blend1d {
    Blend1d::new("x", [("run", 4.0), ("idle", 0.0), ("walk", 1.5)]).sync(["l", "r"])
}

#[test]
fn markers_keep_the_feet_in_step() {
    let mut actor = Actor::new(GraphDef::new(locomotion()), gaits());
    // Half-way between walk and run, left to right takes (0.6 + 0.3) / 2 s and right to left (0.4 + 0.3) / 2 s.
    near(actor.set("x", 2.75).step(0.45).head(), 0.5 * (0.7 + 0.7));
    near(actor.step(0.35).head(), 0.5 * (0.1 + 1.0));
    assert_eq!(actor.step(0.9).story(), "l@0 r@0.45 l@0.8 r@1.25 l@1.6");

    // However the speed wanders, the feet fall by turns.
    for tick in 0..2000 {
        actor.set("x", 2.75 + 1.5 * (tick as f32 * 0.07).sin()).step(DT);
    }
    assert!(actor.log.len() > 70 && actor.log.windows(2).all(|pair| pair[0].0 != pair[1].0));
}

#[test]
fn a_clip_without_markers_keeps_its_own_pace_and_one_alone_keeps_its_timing() {
    near(Actor::new(GraphDef::new(locomotion()), gaits()).step(3.0).head(), 3.0);
    let mut walker = Actor::new(GraphDef::new(locomotion()), gaits());
    walker.set("x", 1.5);
    (1..9).for_each(|tenth| near(walker.step(0.1).head(), 0.1 + 0.1 * tenth as f32));
}

const PLACES: [(&str, (f32, f32)); 7] = [
    ("idle", (0.0, 0.0)),
    ("walk", (0.0, 1.5)),
    ("run", (0.0, 4.0)),
    ("sprint", (0.0, 6.0)),
    ("back", (0.0, -1.0)),
    ("left", (1.2, 0.0)),
    ("right", (-1.2, 0.0)),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..config() })]

    #[test]
    fn matched_speed_gives_the_ground_speed(x in -2f32..2.0, y in -2f32..8.0) {
        let clips = PLACES.iter().zip([3.0, 1.0, 0.7, 0.5, 1.1, 0.9, 0.9]).map(|(&(name, (x, z)), time)| {
            let clip = travelling(name, time, vec3(x, 0.0, z) * time);
            if name == "idle" { clip } else { clip.event("l", 0.0).event("r", 0.5 * time) }
        });
        let space = Blend2d::new("x", "y", PLACES).sync(["l", "r"]).match_speed(true);
        let mut actor = Actor::new(GraphDef::new(space).root_motion(Root::default()), clips);
        let velocity = actor.set("x", x).set("y", y).steps(60, DT).travelled.translation;
        prop_assert!(velocity.distance(vec3(x, 0.0, y)) < 2e-3, "{velocity}");
    }

    /// Each clip holds its own place as a pose, so the blend shows where its weights put their centre.
    #[test]
    fn weights_sum_to_one_and_centre_on_the_nearest_point(
        places in prop::collection::btree_set((-3i8..=3, -3i8..=3), 3..14), x in -4f32..4.0, y in -4f32..4.0,
    ) {
        let places: Vec<Vec2> = places.into_iter().map(|(x, y)| Vec2::new(x.into(), y.into())).collect();
        prop_assume!(places.iter().any(|p| (*p - places[0]).perp_dot(places[1] - places[0]) != 0.0));
        let clips = places.iter().map(|p| turned(&p.to_string(), 0.0).translation("head", Track::constant(p.extend(1.0))));
        let space = Blend2d::new("x", "y", places.iter().map(|p| (p.to_string(), (p.x, p.y))));
        let centre = Actor::new(GraphDef::new(space), clips).set("x", x).set("y", y).step(DT).pose().translation(SKELETON.joint("head").unwrap());
        prop_assert!((centre.z - 1.0).abs() < 1e-5);
        // At the nearest point of a convex set, every other point of it lies away from the query.
        let (centre, query) = (centre.truncate(), Vec2::new(x, y));
        prop_assert!(places.iter().all(|p| (*p - centre).dot(query - centre) < 1e-3), "{centre}");
        prop_assert!(places.iter().map(|p| p.dot(query)).fold(f32::MIN, f32::max) >= centre.dot(query) - 1e-3);
    }
}

#[test]
fn a_layer_has_a_soft_edge_fades_with_its_switch_and_restarts() {
    let spine = ["pelvis", "spine_01", "spine_02", "spine_03", "neck_01"];
    let over = spine
        .iter()
        .fold(ramp("over", 2.0, 0.0).event("p", 0.0), |clip, &j| clip.translation(j, Track::constant(Vec3::X)));
    let part = Part::new("spine").soft(2).except(["neck"]);
    let layer = Layer::new(Node::Rest, clip("over")).part(part).weight("on").fade(0.2);
    let mut actor = Actor::new(GraphDef::new(layer), [over]);
    assert_eq!(&actor.step(1.0).pose(), SKELETON.rest_pose());
    near(actor.set("on", true).step(0.1).x("spine_03"), 0.5);
    actor.step(0.1);
    spine.iter().zip([0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0, 0.0]).for_each(|(joint, x)| near(actor.x(joint), x));
    assert_eq!(actor.set("on", false).step(0.3).set("on", true).step(0.1).story(), "p@1 p@1.5");
}

#[test]
fn an_additive_is_measured_from_its_first_frame() {
    let def = GraphDef::new(Additive::new(clip("base"), clip("add")).weight(0.5).part(Part::new("neck")));
    let mut actor = Actor::new(def, [ramp("base", 1.0, 2.0), ramp("add", 1.0, 7.0)]);
    near(actor.step(0.4).head(), 2.4 + 0.2);
    near(actor.x("foot_l"), 2.4);
}

#[test]
fn a_mirror_reflects_every_joint_whatever_its_axes() {
    let mut builder = Skeleton::builder();
    let mut placed: Vec<Transform> = Vec::new();
    for joint in SKELETON.joints() {
        let axes = Quat::from_scaled_axis(vec3(1.0, 2.0, 3.0).map(|k| (k * joint.index() as f32 + 1.0).sin() * 2.0));
        let model = Transform::new(SKELETON.rest_model().position(joint), axes).with_scale(Vec3::splat(0.01));
        let parent = SKELETON.parent(joint);
        builder.joint(SKELETON.name(joint), parent, parent.map_or(model, |p| placed[p.index()].inverse() * model));
        placed.push(model);
    }
    let skeleton = builder.build().unwrap();
    let motion = rig::Clip::builder(&skeleton, "a", 1.0).poses(2.0, |time, pose| {
        for joint in skeleton.joints().skip(1) {
            let turn =
                Quat::from_scaled_axis(vec3(5.0, 7.0, 11.0).map(|k| (k * joint.index() as f32 + time).cos() * 0.4));
            let _ = pose.set_rotation(joint, pose.rotation(joint) * turn);
        }
        let _ = pose.set_model_position(&skeleton, skeleton.joint("pelvis").unwrap(), vec3(0.2, 0.8, 0.1));
    });
    let assets = Assets::new(&skeleton).with_clips([motion.build().unwrap()]);
    let [plain, mirrored] = [Node::from(clip("a")), Mirror::new(clip("a")).into()]
        .map(|node| Actor::on(Graph::new(&GraphDef::new(node), &assets).unwrap()).step(0.3).clone());
    for joint in skeleton.joints() {
        let name = skeleton.name(joint);
        let other =
            [("_l", "_r"), ("_r", "_l")].iter().find_map(|(a, b)| Some(format!("{}{b}", name.strip_suffix(a)?)));
        let other = skeleton.joint(other.as_deref().unwrap_or(name)).unwrap();
        let expected = Vec3::from(plain.pose().model_affine(&skeleton, other).translation) * vec3(-1.0, 1.0, 1.0);
        for placed in
            [mirrored.pose().model_affine(&skeleton, joint), mirrored.graph.joint_at(&mirrored.state, joint, 0.3)]
        {
            assert!(expected.distance(placed.translation.into()) < 1e-4, "{name}");
        }
    }
}

#[test]
fn a_supplied_pose_blends_into_a_get_up() {
    let machine = Machine::new("m").state("down", Node::Input("ragdoll".into())).state("up", clip("up"));
    let def = GraphDef::new(machine.transition(Transition::new("down", "up").when(is("go")).fade(0.2)));
    let (mut actor, mut heap) = (Actor::new(def, [turned("up", 0.0)]), Pose::new(&SKELETON));
    let _ = heap.set_translation(SKELETON.joint("head").unwrap(), Vec3::X * 4.0);
    let _ = actor.state.set_input(actor.graph.input("ragdoll").unwrap(), &heap);
    assert_eq!(actor.step(DT).pose(), heap);
    near(actor.go().step(0.1).head(), 2.0);
}

#[test]
fn curves_blend_and_stepped_curves_do_not() {
    let a = turned("a", 0.0)
        .curve("physics", Track::linear([(0.0, 0.0), (1.0, 1.0)]))
        .curve("face", Track::step([(0.0, 2.0), (0.5, 3.0)]));
    let b = turned("b", 0.0).curve("face", Track::constant(7.0));
    let layer = Layer::new(Blend1d::new("x", [("a", 0.0), ("b", 1.0)]), clip("arm")).part(Part::new("leftHand"));
    let mut actor = Actor::new(GraphDef::new(layer), [a, b, turned("arm", 0.0)]);
    let value = |actor: &Actor, name| actor.graph.curve_value(&actor.state, actor.graph.curve(name).unwrap(), 1.0);
    actor.set("x", 0.25).step(0.4);
    near(value(&actor, "physics"), 0.75 * 0.4 + 0.25);
    assert_eq!(value(&actor, "face"), 2.0);
    assert_eq!(value(actor.step(0.2), "face"), 3.0);
    assert_eq!(value(actor.set("x", 0.75).step(0.1), "face"), 7.0);
}

#[test]
fn templates_take_other_clips_and_linked_graphs_change_the_output() {
    let template = with_parameters(GraphDef::new(Slot::new("s", clip("walk")))).montage(Montage::new("attack", "s"));
    let orc = GraphDef::new(Linked::new("template").clip("walk", "stomp").clip("attack", "smash"));
    let ghost = GraphDef::new(Modify::new(Linked::new("orc").clip("stomp", "float"), "thigh_l").scale(0.0));
    let clips =
        [("stomp", 10.0), ("smash", 20.0), ("float", 30.0)].map(|(name, x)| ramp(name, 1.0, x).build().unwrap());
    let assets = Assets::new(&SKELETON).with_clips(clips).with_graph("template", &template).with_graph("orc", &orc);
    let [mut orc, mut ghost] = [&orc, &ghost].map(|def| Actor::on(Graph::new(def, &assets).unwrap()));
    near(orc.set("on", true).step(0.5).head(), 10.5);
    near(ghost.step(0.5).head(), 30.5);
    near(ghost.play("attack").step(0.5).head(), 20.5);
    let at = |joint| ghost.pose().model_affine(&SKELETON, SKELETON.joint(joint).unwrap()).translation;
    assert!(at("ball_l") == at("thigh_l") && at("ball_r") != at("thigh_r"));
}

#[test]
fn an_exit_waits_for_the_stride_but_not_for_an_idle() {
    for (speed, expected) in [(1.5, 1.0), (0.0, 0.0)] {
        let machine = Machine::new("m").state("move", locomotion()).state("stop", Node::Rest);
        let mut actor =
            Actor::new(GraphDef::new(machine.transition(Transition::new("move", "stop").exit(1.0))), gaits());
        let (name, time) = actor.set("x", speed).step(3.0).log.last().unwrap();
        assert!(name == ">stop" && (time - expected).abs() < 1e-6, "{name} {time}");
    }
}
