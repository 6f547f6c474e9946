//! Faults that users of other animation systems have reported.

use std::f32::consts::FRAC_PI_2;

use sinew_anim_graph::GraphDef;
use sinew_anim_graph::def::*;
use sinew_anim_graph::glam::{Quat, Vec3, vec3};
use sinew_anim_graph::rig::Track;

use crate::stage::*;

#[test]
fn long_steps_lose_no_events() {
    let clips = || [ramp("a", 1.0, 0.0).event("p", 0.0).event("q", 0.5).event("r", 0.95).event("last", 1.0)];
    let looping = || [ramp("a", 1.0, 0.0).event("p", 0.0).event("q", 0.5).event("r", 0.95)];
    for steps in [1, 2, 7, 11, 132, 1000] {
        let mut actor = Actor::new(GraphDef::new(clip("a").start(0.9)), looping());
        actor.step(0.0).steps(steps, 2.2 / steps as f32).step(0.0);
        assert_eq!(actor.story(), "r@0.05 p@0.1 q@0.6 r@1.05 p@1.1 q@1.6 r@2.05 p@2.1");
        near(actor.head(), 0.1);

        let mut once = Actor::new(GraphDef::new(clip("a").once(true)), clips());
        assert_eq!(once.step(0.0).story(), "");
        assert_eq!(once.steps(steps, 2.0 / steps as f32).step(1.0).story(), "p@0 q@0.5 r@0.95 last@1");
    }
}

#[test]
fn root_motion_survives_the_loop() {
    for (steps, dt) in [(240, DT), (28, 1.0 / 7.0), (1, 4.0)] {
        let turn = Track::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_y(FRAC_PI_2))]);
        let square = travelling("a", 1.0, vec3(1.0, 0.0, 1.0)).rotation("root", turn);
        let mut actor = Actor::new(GraphDef::new(clip("a")).root_motion(Root::default()), [square]);
        let travelled = actor.steps(steps, dt).travelled;
        assert!(
            travelled.translation.length() < 1e-3 && (travelled.yaw.to_degrees() - 360.0).abs() < 0.01,
            "{travelled:?}"
        );
        let root = actor.step(0.4).pose().get(SKELETON.joint("root").unwrap());
        assert!(root.abs_diff_eq(Default::default(), 1e-3), "{root:?}");
    }
}

#[test]
fn blends_go_the_short_way() {
    // 530° is 170° with its quaternion negated.
    for (a, b) in [(170.0, -170.0), (-170.0, 170.0), (530.0, -170.0)] {
        let def = GraphDef::new(Blend1d::new("x", [("a", -1.0), ("b", 1.0)]));
        near(Actor::new(def, [turned("a", a), turned("b", b)]).step(DT).yaw().abs(), 180.0);
    }
}

#[test]
fn additive_turns_come_after_the_base() {
    let (reference, local, other) =
        (Quat::from_rotation_x(FRAC_PI_2), Quat::from_rotation_y(FRAC_PI_2), Quat::from_rotation_z(0.7));
    for (base, weight, expected) in
        [(reference, 1.0, reference * local), (other, 1.0, other * local), (other, 0.0, other)]
    {
        let poses = [("base", base), ("reference", reference), ("source", reference * local)];
        let layer = Additive::new(clip("base"), clip("source")).reference(Reference::Frame("reference".into(), 0.0));
        let clips = poses.map(|(name, turn)| ramp(name, 1.0, 0.0).rotation("head", Track::constant(turn)));
        let pose = Actor::new(GraphDef::new(layer.weight(weight)), clips).pose();
        let head = pose.rotation(SKELETON.joint("head").unwrap());
        assert!([Vec3::X, Vec3::Y].iter().all(|&axis| (head * axis).distance(expected * axis) < 1e-4));
    }
}

fn toggle(once: bool, inertial: bool) -> Machine {
    Machine::new("m")
        .state("a", clip("a").once(once))
        .state("b", clip("b").once(once))
        .transition(Transition::new("a", "b").when(is("on")).fade(0.3).inertial(inertial))
        .transition(Transition::new("b", "a").when(Condition::Not("on".into())).fade(0.3).inertial(inertial))
}

#[test]
fn interrupted_transitions_do_not_pop() {
    for (once, inertial) in [(false, false), (true, false), (false, true)] {
        let mut actor = Actor::new(GraphDef::new(toggle(once, inertial)), [turned("a", 0.0), turned("b", 90.0)]);
        let (mut last, mut sizes) = (0.0, Vec::new());
        for tick in 0..1040 {
            let yaw = actor.set("on", tick < 9 || (tick >= 40 && tick % 2 == 0)).step(DT).yaw();
            assert!((yaw - last).abs() <= 10.0, "tick {tick}: {last} to {yaw}");
            assert!((tick != 8 || (yaw - 45.0).abs() < 0.1) && (tick != 39 || yaw.abs() < 0.01), "tick {tick}: {yaw}");
            last = yaw;
            if tick == 100 || tick == 1000 {
                sizes.push(format!("{:?}", actor.state).matches(',').count());
            }
        }
        assert_eq!(sizes[0], sizes[1], "the state grew");
    }
}

#[test]
fn a_state_copied_in_mid_transition_replays_to_the_bit() {
    let def = GraphDef::new(Slot::new("s", toggle(true, false)))
        .montage(Montage::new("attack", "s"))
        .root_motion(Root::default());
    let clips = [
        travelling("a", 0.7, Vec3::X).event("step", 0.3),
        travelling("b", 0.9, Vec3::Z),
        travelling("attack", 1.0, Vec3::ONE).window("trace", 0.05, 0.6),
    ];
    let mut original = Actor::new(def, clips);
    original.set("on", true).steps(9, DT).set("on", false).play("attack").steps(5, DT);
    let mut copies = vec![original.clone(), original.clone()];
    copies[1].step(3.0);
    copies[1].state.clone_from(&original.state);
    #[cfg(feature = "serde")]
    {
        // The bits of an `f64` survive JSON only with serde_json's `float_roundtrip`.
        let state = serde_json::from_str(&serde_json::to_string(&original.state).unwrap()).unwrap();
        copies.push(Actor { state, ..original.clone() });
    }
    for tick in 0..300 {
        for actor in copies.iter_mut().chain([&mut original]) {
            actor.set("on", tick % 50 > 20).step(DT);
        }
        for copy in &copies {
            assert_eq!((copy.pose(), copy.state.root_motion()), (original.pose(), original.state.root_motion()));
            assert!(copy.graph.events(&copy.state).eq(original.graph.events(&original.state)));
        }
    }
    assert!(original.story().contains("trace-"));
}

#[test]
fn a_cancelled_attack_closes_its_window_once() {
    for way in ["stop", "replace", "restart", "jump"] {
        let attack =
            Montage::new("attack", "s").sections([Section::new("swing").to(0.5), Section::new("after").from(0.5)]);
        let def = GraphDef::new(Slot::new("s", Node::Rest)).montage(attack).montage(Montage::new("flinch", "s"));
        let mut actor =
            Actor::new(def, [ramp("attack", 1.0, 0.0).window("trace", 10.0 * DT, 20.0 * DT), turned("flinch", 0.0)]);
        actor.play("attack").steps(12, DT);
        let (graph, attack) = (actor.graph.clone(), actor.graph.montage("attack").unwrap());
        assert!(graph.is_open(&actor.state, "trace"));
        let _ = match way {
            "stop" => graph.stop(&mut actor.state, graph.slot_of(attack)),
            "replace" => graph.play(&mut actor.state, graph.montage("flinch").unwrap()),
            "restart" => graph.play(&mut actor.state, attack),
            _ => graph.jump(&mut actor.state, graph.section(attack, "after").unwrap()),
        };
        assert_eq!(actor.steps(9, DT).story().trim_end_matches(" attack!@0.2"), "trace+@0.167 trace-@0.2", "{way}");
        assert!(!graph.is_open(&actor.state, "trace"));
    }
}

#[test]
fn inertia_smooths_curves_and_root_motion_too() {
    let def = GraphDef::new(toggle(false, true)).root_motion(Root::default());
    let running = travelling("a", 1.0, Vec3::Z * 4.0).curve("physics", Track::constant(1.0));
    let mut actor = Actor::new(def, [running, turned("b", 0.0)]);
    let physics = actor.graph.curve("physics").unwrap();
    let (mut curve, mut speed) = (1.0, 4.0);
    actor.step(DT).set("on", true);
    for _ in 0..20 {
        let now = actor.step(DT).graph.clone().curve_value(&actor.state, physics, 0.0);
        let moved = actor.state.root_motion().translation.z / DT;
        assert!((-1e-3..0.1).contains(&(curve - now)) && (-1e-3..0.4).contains(&(speed - moved)), "{now} {moved}");
        (curve, speed) = (now, moved);
    }
    assert_eq!((curve, speed), (0.0, 0.0));
    // As far as a cross-fade goes: 4 m/s for one tick, and for half of the 0.3 s.
    near(actor.travelled.translation.z, 4.0 * (DT + 0.15));
}
