use sinew_anim_graph::GraphDef;
use sinew_anim_graph::def::*;

use crate::stage::*;

fn states(names: &[&str]) -> Machine {
    names.iter().fold(Machine::new("m"), |machine, &name| machine.state(name, clip("a").once(true)))
}

fn actor(machine: Machine) -> Actor {
    Actor::new(GraphDef::new(machine), [ramp("a", 1.0, 0.0), ramp("b", 1.0, 10.0).window("w", 0.0, 0.9)])
}

#[test]
fn exit_times_fall_inside_the_step() {
    let machine = states(&["first", "third"])
        .state("second", clip("b").speed(2.0))
        .transition(Transition::new("first", "second").exit(0.5))
        .transition(Transition::new("second", "third").exit(1.25).after(0.1))
        .transition(Transition::new("third", "first").after(9.0));
    let mut actor = actor(machine);
    assert_eq!(actor.step(2.0).story(), ">second@0.5 w+@0.5 w-@0.95 w+@1 w-@1.125 >third@1.125");
    near(actor.head(), 0.875);
}

#[test]
fn priority_goes_before_any_state_and_that_before_order() {
    let base = || states(&["start", "a", "b", "c"]).transition(Transition::new("start", "a").when(is("go")));
    let any = || Transition::any("b").when(is("go"));
    let cases = [
        (base().transition(Transition::new("start", "c").when(is("go"))), ">a@0"),
        (base().transition(any()), ">b@0"),
        (base().transition(any()).transition(Transition::new("start", "c").when(is("go")).priority(1)), ">c@0"),
    ];
    for (machine, expected) in cases {
        assert_eq!(actor(machine).go().steps(3, 0.1).story(), expected);
    }
}

#[test]
fn conditions_compare_and_triggers_are_forgotten() {
    let when =
        [Condition::Above("x".into(), 1.0), Condition::Below("x".into(), 2.0), Condition::Differs("n".into(), 0)];
    let machine = states(&["a", "b", "c"])
        .transition(when.into_iter().fold(Transition::new("a", "b"), Transition::when))
        .transition(Transition::new("b", "c").when(is("go")));
    let mut actor = actor(machine);
    actor.go().set("n", 1).set("x", 1.0).step(1.0).set("x", 2.0).step(1.0).set("x", 1.5).set("n", 0).step(1.0);
    assert_eq!(actor.set("n", -4).step(1.0).step(1.0).go().step(1.0).story(), ">b@3 >c@5");
}

#[test]
fn a_nested_machine_is_left_when_it_is_done_and_starts_afresh() {
    let inner = Machine::new("inner").state("one", clip("a").once(true)).state("two", clip("a").once(true));
    let machine = states(&["idle"])
        .state("combo", inner.transition(Transition::new("one", "two").exit(1.0)))
        .transition(Transition::new("idle", "combo").when(is("go")))
        .transition(Transition::new("combo", "idle").exit(0.5));
    let mut actor = actor(machine);
    assert!(actor.go().step(1.2).is_in("m/combo") && actor.is_in("inner/two"));
    assert!(!actor.step(1.0).is_in("inner/two") && actor.go().step(0.1).is_in("inner/one"));
    assert_eq!(actor.story(), ">combo@0 >two@1 >idle@1.5 >combo@2.2");
}

#[test]
fn inertia_keeps_pose_and_velocity_and_then_lets_go() {
    let machine = Machine::new("m").state("a", clip("a").speed(2.0)).state("b", clip("b").speed(0.0));
    let mut actor = actor(machine.transition(Transition::new("a", "b").when(is("go")).fade(0.4).inertial(true)));
    actor.step(0.25).go();
    for tick in 1..=30 {
        // The cubic from 9.5 below the new state, moving at 2 m/s, to rest on it.
        let x = (tick as f32 * DT / 0.4).min(1.0);
        let expected = 10.0 - 9.5 * (2.0 * x.powi(3) - 3.0 * x * x + 1.0) + 2.0 * 0.4 * x * (1.0 - x).powi(2);
        assert!((actor.step(DT).head() - expected).abs() < 3e-3, "tick {tick}");
        assert!(!actor.graph.describe(&actor.state).contains("clip a"));
    }
}

#[test]
fn the_state_and_the_graph_can_be_read_as_text() {
    let machine = states(&["a\"b"]).state("run", Blend1d::new("x", [("a", 0.0), ("b", 1.0)]));
    let mut actor = actor(machine.transition(Transition::new("a\"b", "run").when(is("on")).fade(0.2)));
    actor.set("on", true).set("x", 0.25).step(0.1);
    let expected = "machine m\n  0.50 state a\"b (leaving)\n    clip a at 0.10 s\n  0.50 state run\n    blend space at rate 1.00\n      \
                    0.75 clip a at 0.10 s\n      0.25 clip b at 0.10 s\n";
    assert_eq!(actor.graph.describe(&actor.state), expected);
    let dot = actor.graph.to_dot();
    assert!(dot.contains(r#"label="a\"b""#) && dot.contains(r#"n2s0 -> n2s1 [style=dashed, label="on = 1"]"#), "{dot}");
}
