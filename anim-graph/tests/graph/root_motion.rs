use proptest::prelude::*;
use sinew_anim_graph::def::*;
use sinew_anim_graph::glam::{Quat, Vec3, vec3};
use sinew_anim_graph::rig::{self, Skeleton, Track, Transform};
use sinew_anim_graph::{Assets, Graph, GraphDef};

use crate::stage::*;

/// Where a walk at 1 m/s round a circle of 1 m radius is after `time` seconds.
fn on_circle(time: f32) -> Transform {
    Transform::new(vec3(1.0 - time.cos(), 0.0, time.sin()), Quat::from_rotation_y(time))
}

fn circle() -> rig::ClipBuilder<'static> {
    let root = SKELETON.joint("root").unwrap();
    rig::Clip::builder(&SKELETON, "a", 1.3).poses(60.0, |time, pose| assert!(pose.set(root, on_circle(time)).is_ok()))
}

fn moving(node: impl Into<Node>) -> GraphDef {
    GraphDef::new(node).root_motion(Root::default())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..config() })]

    #[test]
    fn a_circle_is_followed_from_any_start_at_any_speed(
        start in 0f32..1.3, speed in -3f32..3.0, steps in prop::collection::vec(0f32..1.0, 1..6), mirrored: bool,
    ) {
        let node = Node::from(clip("a").start(start).speed(speed));
        let mut actor = Actor::new(moving(if mirrored { Mirror::new(node).into() } else { node }), [circle()]);
        let time = steps.iter().sum::<f32>() * speed;
        let ahead = actor.graph.root_motion_ahead(&actor.state, steps.iter().sum());
        let travelled = steps.iter().fold(&mut actor, |actor, &dt| actor.step(dt)).travelled;
        let side = if mirrored { -1.0 } else { 1.0 };
        for motion in [travelled, ahead] {
            prop_assert!(motion.translation.distance(on_circle(time).translation * vec3(side, 1.0, 1.0)) < 3e-3);
            prop_assert!((motion.yaw - side * time).abs() < 2e-3);
        }
    }

    #[test]
    fn a_warp_ends_on_its_target_and_only_within_its_window(
        x in -2f32..2.0, z in 0f32..3.0, yaw in -2f32..2.0, ticks in 1usize..20, driven: bool, still: bool,
    ) {
        let lunge = Montage::new("a", "s").warp("lunge").events([Mark::Window("lunge".into(), 0.25, 0.75)]);
        let own = if still { 0.0 } else { 2.0 };
        let mut actor = Actor::new(moving(Slot::new("s", Node::Rest)).montage(lunge), [travelling("a", 1.0, Vec3::Z * own)]);
        let (graph, a) = (actor.graph.clone(), actor.graph.montage("a").unwrap());
        actor.play("a");
        let _ = graph.warp(&mut actor.state, a, vec3(x, 0.0, z), Some(yaw));
        let mut quarters = Vec::new();
        for tick in 1..=4 * ticks {
            if driven {
                let _ = graph.drive(&mut actor.state, a, tick as f32 / (4 * ticks) as f32);
            }
            let travelled = actor.step(0.25 / ticks as f32).travelled;
            quarters.extend((tick % ticks == 0).then_some(travelled));
        }
        let after = vec3(x, 0.0, z) + Quat::from_rotation_y(yaw) * Vec3::Z * 0.25 * own;
        for (quarter, expected) in [(0, Vec3::Z * 0.25 * own), (2, vec3(x, 0.0, z)), (3, after)] {
            prop_assert!(quarters[quarter].translation.distance(expected) < 1e-3, "{quarters:?}");
        }
        prop_assert!((quarters[1].yaw - 0.5 * yaw).abs() < 1e-3 && (quarters[3].yaw - yaw).abs() < 1e-3);
    }
}

#[test]
fn a_warp_keeps_to_its_limit() {
    let lunge = Montage::new("a", "s").warp("lunge").max_warp(0.5).events([Mark::Window("lunge".into(), 0.0, 1.0)]);
    let mut actor = Actor::new(moving(Slot::new("s", Node::Rest)).montage(lunge), [travelling("a", 1.0, Vec3::Z)]);
    actor.play("a");
    let _ = actor.graph.warp(&mut actor.state, actor.graph.montage("a").unwrap(), Vec3::Z * 10.0, None);
    near(actor.steps(70, DT).travelled.translation.z, 1.5);
}

#[test]
fn a_cross_fade_blends_the_travel_alike_for_any_step() {
    for steps in [1, 7, 60] {
        let machine = Machine::new("m").state("a", clip("a")).state("b", clip("b"));
        let def = moving(machine.transition(Transition::new("a", "b").after(0.2).fade(0.4)));
        let mut actor = Actor::new(def, [travelling("a", 0.3, Vec3::X * 0.3), travelling("b", 0.7, Vec3::Z * 1.4)]);
        assert!(actor.steps(steps, 1.0 / steps as f32).travelled.translation.distance(vec3(0.4, 0.0, 1.2)) < 1e-3);
    }
}

#[test]
fn only_a_full_body_montage_takes_the_root() {
    for (montage, only, expected) in [("body", false, Vec3::X), ("arms", false, Vec3::Z), ("arms", true, Vec3::ZERO)] {
        let slots = Slot::new("body", Slot::new("arms", clip("walk")).part(Part::new("spine")));
        let def = GraphDef::new(slots).root_motion(Root::default().montages_only(only));
        let clips = [travelling("walk", 1.0, Vec3::Z), travelling("dodge", 1.0, Vec3::X)];
        let mut actor = Actor::new(def.montage(Montage::new("dodge", montage)), clips);
        assert!(actor.play("dodge").steps(30, DT).travelled.translation.distance(expected * 0.5) < 1e-3);
        assert!(actor.pose().translation(SKELETON.joint("root").unwrap()).length() < 1e-4);
    }
}

#[test]
fn a_rig_without_a_root_bone_gives_its_hips_travel_in_metres_and_keeps_the_sway() {
    let mut builder = Skeleton::builder();
    let armature = Transform::from_rotation(Quat::from_rotation_x(1.5)).with_scale(Vec3::splat(0.01));
    for joint in SKELETON.joints() {
        let rest = SKELETON.rest_pose().get(joint);
        builder.joint(
            SKELETON.name(joint),
            SKELETON.parent(joint),
            [armature, armature.inverse() * rest, rest][joint.index().min(2)],
        );
    }
    let (skeleton, humanoid) = (builder.build().unwrap(), rig::mannequin::humanoid());
    let path = [(0.0, vec3(0.0, 0.9, 0.0)), (0.5, vec3(0.1, 1.0, 1.0)), (1.0, vec3(0.0, 0.9, 2.0))];
    let track = Track::linear(path.map(|(time, point)| (time, armature.inverse_transform_point(point))));
    let walk = rig::Clip::builder(&skeleton, "a", 1.0).translation("pelvis", track).build().unwrap();
    let graph =
        Graph::new(&moving(clip("a")), &Assets::new(&skeleton).with_humanoid(&humanoid).with_clips([walk])).unwrap();
    let mut actor = Actor::on(graph);
    assert!(actor.step(2.5).travelled.translation.distance(Vec3::Z * 5.0) < 2e-3);
    let hips = actor.pose().model_affine(&skeleton, skeleton.joint("pelvis").unwrap()).translation;
    assert!(Vec3::from(hips).distance(vec3(0.1, 1.0, 0.0)) < 2e-3);
}

#[test]
fn an_additive_leaves_the_root_alone_whatever_its_reference() {
    let layer = Additive::new(Node::Rest, clip("a")).reference(Reference::Frame("a".into(), 0.5));
    let mut actor = Actor::new(moving(layer), [travelling("a", 1.0, Vec3::X)]);
    near(actor.step(0.2).x("root"), 0.0);
    near(actor.head(), -0.3);
    assert_eq!(actor.travelled.translation, Vec3::ZERO);
}
