use sinew_anim_graph::def::*;
use sinew_anim_graph::rig::Pose;
use sinew_anim_graph::{GraphDef, Play, Scratch};

use crate::stage::*;

fn actor(montages: impl IntoIterator<Item = Montage>) -> Actor {
    let slots = Slot::new("body", Slot::new("arms", clip("idle")).part(Part::new("spine")));
    let clips = [turned("idle", 0.0), ramp("a", 1.0, 1.0), ramp("b", 1.0, 5.0), ramp("recoil", 1.0, 1.0)];
    Actor::new(montages.into_iter().fold(GraphDef::new(slots), GraphDef::montage), clips)
}

fn point(name: &str, time: f32) -> Mark {
    Mark::Point(name.into(), time)
}

#[test]
fn a_montage_blends_in_and_out_on_its_part_and_tells_of_its_end() {
    let mut actor = actor([Montage::new("a", "arms").blend_in(0.2).blend_out(0.4).events([point("last", 1.0)])]);
    near(actor.play("a").step(0.1).head(), 0.5 * 1.1);
    near(actor.step(0.4).head(), 1.5);
    near(actor.x("foot_l"), 0.0);
    near(actor.step(0.3).head(), 0.5 * 1.8);
    near(actor.step(0.5).head(), 0.0);
    assert_eq!(actor.story(), "last@1 a.@1");
    assert_eq!(actor.graph.playing(&actor.state, actor.graph.slot("arms").unwrap()), None);
}

#[test]
fn sections_loop_until_another_is_queued() {
    let sections = [
        Section::new("raise").to(0.2),
        Section::new("hold").from(0.2).to(0.5).then("hold"),
        Section::new("release").from(0.5).last(true),
        Section::new("extra").clip("b").events([point("never", 0.0)]),
    ];
    let events = [Mark::Window("aim".into(), 0.1, 0.6), point("held", 0.2), point("loose", 0.5)];
    let mut actor = actor([Montage::new("a", "body").sections(sections).events(events)]);
    let (a, slot) = (actor.graph.montage("a").unwrap(), actor.graph.slot("body").unwrap());
    near(actor.play("a").step(0.9).head(), 1.3);
    assert_eq!(actor.graph.playing(&actor.state, slot).unwrap().section, actor.graph.section(a, "hold").unwrap());
    let _ = actor.graph.queue(&mut actor.state, actor.graph.section(a, "release").unwrap());
    assert_eq!(actor.step(5.0).story(), "aim+@0.1 held@0.2 held@0.5 held@0.8 loose@1.1 aim-@1.2 a.@1.6");
}

#[test]
fn a_driven_montage_is_where_the_caller_says() {
    let sections = [Section::new("one"), Section::new("two").clip("b")];
    let events = [Mark::Window("trace".into(), 0.25, 0.75)];
    let mut actor = actor([Montage::new("a", "body").sections(sections).events(events).blend_in(0.0)]);
    let a = actor.graph.montage("a").unwrap();
    for (time, dt, head) in [(0.5, 0.1, 1.5), (0.5, 1.0, 1.5), (0.0, 0.1, 1.0), (1.5, 0.3, 5.5), (9.0, 0.0, 6.0)] {
        let _ = actor.graph.drive(&mut actor.state, a, time);
        near(actor.step(dt).head(), head);
    }
    near(actor.step(1.0).head(), 6.0);
    let _ = actor.graph.stop(&mut actor.state, actor.graph.slot_of(a));
    assert_eq!(actor.step(1.0).story(), "trace+@0.05 trace-@1.15 trace+@1.25 trace-@1.35 a.@2.5");
    near(actor.head(), 0.0);
}

#[test]
fn starting_part_way_opens_the_window_that_is_there() {
    let mut actor =
        actor([Montage::new("a", "body").events([point("early", 0.1), Mark::Window("w".into(), 0.2, 0.8)])]);
    let a = actor.graph.montage("a").unwrap();
    let _ = actor.graph.play(&mut actor.state, Play::new(a).at(0.4).speed(2.0));
    actor.step(0.1);
    let _ = actor.graph.set_speed(&mut actor.state, a, 0.5);
    assert_eq!(actor.step(2.0).story(), "w+@0 w-@0.5 a.@0.9");
}

#[test]
fn a_driven_swing_is_known_inside_the_step_and_ahead_and_a_recoil_starts_from_the_contact() {
    let mut actor = actor([Montage::new("a", "arms"), Montage::new("recoil", "arms").blend_in(0.2)]);
    let (graph, head) = (actor.graph.clone(), SKELETON.joint("head").unwrap());
    for tick in 1..=15 {
        let _ = graph.drive(&mut actor.state, graph.montage("a").unwrap(), 1.5 * tick as f32 * DT);
        actor.step(DT);
    }
    for time in [0.0, 0.3 * DT, DT, DT + 0.3] {
        near(graph.joint_at(&actor.state, head, time).translation.x, 1.0 + 1.5 * (14.0 * DT + time));
    }
    let mut contact = Pose::new(&SKELETON);
    let _ = graph.pose_at(&actor.state, 0.3 * DT, &mut Scratch::new(&graph), &mut contact);
    let _ = graph.play(&mut actor.state, Play::new(graph.montage("recoil").unwrap()).start_pose(&contact));
    for _hit_stop in 0..3 {
        assert!(actor.pose().iter().zip(contact.iter()).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
        actor.step(0.0);
    }
    assert!((actor.step(DT).head() - contact.translation(head).x).abs() < 0.015);
    near(actor.step(0.3).head(), 1.3 + DT);
}

#[test]
fn mashing_montages_never_pops() {
    for inertial in [false, true] {
        let mut actor = actor(["a", "b"].map(|name| Montage::new(name, "body").blend_in(0.3).inertial(inertial)));
        let mut last = 0.0;
        for tick in 0..300 {
            if tick % 3 == 0 || tick > 200 {
                actor.play(if tick % 7 < 3 { "a" } else { "b" });
            }
            near(actor.head(), last);
            assert!((actor.step(DT).head() - last).abs() < 0.5, "tick {tick}");
            last = actor.head();
        }
    }
}

#[test]
fn events_under_a_full_body_montage_have_no_weight() {
    let def = GraphDef::new(Slot::new("body", clip("walk"))).montage(Montage::new("a", "body"));
    let mut actor = Actor::new(def, [turned("walk", 0.0).event("step", 0.5), turned("a", 0.0).event("cut", 0.45)]);
    actor.play("a").step(0.4).step(0.2);
    let events: Vec<_> = actor.graph.events(&actor.state).map(|e| (e.name, e.weight, e.montage.is_some())).collect();
    assert_eq!(events, [("cut", 1.0, true), ("step", 0.0, false)]);
}
