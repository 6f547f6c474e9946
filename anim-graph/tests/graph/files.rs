use sinew_anim_graph::def::*;
use sinew_anim_graph::glam::{Quat, Vec3};
use sinew_anim_graph::rig::mannequin;
use sinew_anim_graph::{Assets, Error, ErrorKind, Graph, GraphDef};

use crate::stage::*;

const FIGHTER: &str = include_str!("../../examples/fighter.ron");

fn load(text: &str) -> Result<Graph, Error> {
    let steps = ["walk", "run", "back", "strafe_left", "strafe_right"]
        .map(|name| turned(name, 0.0).event("left", 0.0).event("right", 0.5));
    let others = ["idle", "ready", "guard", "slash", "recoil", "jump"].map(|name| turned(name, 0.0));
    let hands =
        [("draw", "take_sword"), ("sheathe", "put_sword")].map(|(name, event)| turned(name, 0.0).event(event, 0.5));
    let (clips, humanoid) = (steps.into_iter().chain(others).chain(hands), mannequin::humanoid());
    let template = GraphDef::new(clip("stride"));
    Graph::new(
        &GraphDef::from_ron(text)?,
        &Assets::new(&SKELETON)
            .with_humanoid(&humanoid)
            .with_graph("template", &template)
            .with_clips(clips.map(|c| c.build().unwrap())),
    )
}

fn saved_forms(text: &str) -> [String; 4] {
    [
        text.into(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
    ]
}

#[test]
fn the_fighter_loads_however_it_was_saved() {
    for text in saved_forms(FIGHTER) {
        let mut actor = Actor::on(load(&text).unwrap());
        actor.set("z", 1.4).set("armed", true).play("slash").step(0.6);
        let expected = "lunge+@0.1 trace+@0.3 lunge-@0.4 trace-@0.5 right@0.5 take_sword@0.5";
        assert_eq!(actor.story(), format!(">sword.draw@0 left@0 {expected}"));
        assert_eq!(actor.graph.dead_ends(), []);
    }
}

#[test]
fn the_file_in_the_readme_builds() {
    let text = include_str!("../../README.md").split("```ron").nth(1).and_then(|rest| rest.split("```").next());
    assert!(load(text.unwrap()).unwrap().state("body/air").is_ok());
}

#[test]
fn each_mistake_is_reported_with_its_line() {
    let cases = [
        ("\"strafe_left\"", "\"strafe_lfet\"", ErrorKind::Unknown, "clip `strafe_lfet`"),
        ("\"leftShoulder\"", "\"shoulder\"", ErrorKind::Unknown, "joint `shoulder`"),
        ("weight: \"guard\"", "weight: \"gaurd\"", ErrorKind::Unknown, "parameter `gaurd`"),
        ("Use(\"legs\")", "Use(\"guarding\")", ErrorKind::Cycle, "guarding -> armed -> guarding"),
        ("(0, -1.2)", "(0, 4)", ErrorKind::Invalid, "same place"),
        ("slot: \"arms\"", "slot: \"arm\"", ErrorKind::Unknown, "slot `arm`"),
        ("blend_in: 0.08", "blend_in: -1", ErrorKind::Invalid, "`blend_in` is -1"),
        ("blend_in:", "blendin:", ErrorKind::Syntax, "blendin"),
        ("fade: 0.12", "fade: \"slow\"", ErrorKind::Syntax, "float"),
        ("version: 1,", "version: 2, novelty: Sparkle(3),", ErrorKind::Version, "version 2"),
    ];
    for (good, bad, kind, expected) in cases {
        let line = FIGHTER.lines().position(|line| line.contains(good)).unwrap() as u32 + 1;
        for text in saved_forms(&FIGHTER.replacen(good, bad, 1)) {
            let error = load(&text).unwrap_err();
            assert_eq!((error.kind(), error.line()), (kind, Some(line)), "{error}");
            assert!(
                error.to_string().starts_with(&format!("line {line}: ")) && error.to_string().contains(expected),
                "{error}"
            );
        }
    }
}

#[test]
fn damaged_files_are_refused_without_a_panic() {
    for end in 0..FIGHTER.trim_end().len() {
        assert_eq!(GraphDef::from_ron(&FIGHTER[..end]).unwrap_err().kind(), ErrorKind::Syntax);
    }
    assert!(GraphDef::from_ron(&format!("(version: 1, output: {}", "Mirror(base: ".repeat(100_000))).is_err());
    assert!(GraphDef::from_ron("(output: Rest)").unwrap_err().to_string().contains("version"));
}

/// The frozen sample, built in Rust.
fn version_1() -> GraphDef {
    let (sync, used) = (["left", "right"], |name: &str| Node::Use(name.into()));
    let line = Blend1d::new("x", [("idle", 0.0), ("walk", 1.5)]).sync(sync).match_speed(true).speed(2.0);
    let plane = Blend2d::new("x", "y", [("idle", (0.0, 0.0)), ("walk", (0.0, 1.5)), ("back", (-1.0, 0.0))]);
    let sword = Weapon::new("sword").draw("draw").ready("ready").attack("slash").unready("sheathe");
    let events = [Mark::Point("up".into(), 0.25), Mark::Window("air".into(), 0.25, 0.75)];
    let jump =
        Additive::new(Node::Input("ragdoll".into()), clip("jump").once(true).speed(-2.0).start(0.5).events(events));
    let conditions = [
        is("go"),
        Condition::Not("on".into()),
        Condition::Equals("n".into(), 1),
        Condition::Differs("n".into(), 2),
        Condition::Above("x".into(), 0.5),
        Condition::Below("y".into(), -3.0),
    ];
    let about_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let machine = Machine::new("body")
        .state("a", jump.reference(Reference::Frame("jump".into(), 0.1)).part(Part::new("head")).weight(0.5).fade(0.3))
        .state("b", Modify::new(Mirror::new(Node::Rest), "head").shift(Vec3::Y).turn(about_turn).scale(0.0))
        .state("c", Linked::new("template").clip("stride", "run"))
        .state("d", Layer::new(used("line"), used("hands")).part(Part::new("chest")).weight("on").fade(0.2))
        .state("e", Layer::new(Additive::new(used("plane"), clip("guard")).reference(Reference::Rest), Node::Base))
        .state("f", Additive::new(Node::Rest, clip("guard")))
        .transition(conditions.into_iter().fold(Transition::any("b"), Transition::when))
        .transition(Transition::new("a", "c").exit(0.75).after(1.0).fade(0.4).inertial(true).priority(-3));
    let sections = [
        Section::new("one").from(0.1).to(0.3).then("one"),
        Section::new("two").clip("recoil").events([Mark::Point("ouch".into(), 0.0)]).last(true),
    ];
    let combo = Montage::new("combo", "arms").clip("slash").events([Mark::Window("lunge".into(), 0.1, 0.2)]);
    GraphDef::new(Slot::new("arms", machine).part(Part::new("root").soft(2).except(["neck"])))
        .parameter(Parameter::Float("x".into(), 0.5))
        .parameter(Parameter::Float("y".into(), -1.0))
        .parameter(Parameter::Int("n".into(), -2))
        .parameter(Parameter::Bool("on".into(), true))
        .parameter(Parameter::Trigger("go".into()))
        .root_motion(Root::default().joint("root").yaw(false).vertical(true).steady(true).montages_only(true))
        .node("line", line)
        .node("plane", plane.sync(sync).match_speed(true).speed("y"))
        .node("hands", Weapons::new("hands", "n", [sword]).attack("go").fade(0.25))
        .montage(combo.blend_in(0.05).blend_out(0.5).inertial(true).warp("lunge").max_warp(2.0).sections(sections))
        .item(Item::new("sword", "belt_l").on("take_sword", "grip_r").on("put_sword", "belt_l"))
}

#[test]
fn the_frozen_sample_reads_as_the_same_graph_built_in_rust() {
    let text = include_str!("frozen/graph-v1.ron");
    assert_eq!(GraphDef::from_ron(text), Ok(version_1()));
    assert!(load(text).unwrap().state("hands/sword.attack").is_ok());
}

#[test]
fn what_is_written_reads_back() {
    let odd =
        GraphDef::new(clip("a \"b\" \\ é\r\n").speed(f32::NEG_INFINITY).start(1e-30)).root_motion(Root::default());
    let nested = |node: Node, level: u32| Machine::new(level.to_string()).state("only", node).into();
    let deepest = GraphDef::new((1..64).fold(clip("idle").into(), nested));
    for def in [version_1(), GraphDef::from_ron(FIGHTER).unwrap(), odd, deepest.clone()] {
        assert_eq!(GraphDef::from_ron(&def.to_ron()), Ok(def));
    }
    assert!(load(&deepest.to_ron()).is_ok());
    let plain: String = GraphDef::new(clip("idle")).to_ron().split_whitespace().collect();
    assert_eq!(plain, r#"(version:1,output:Clip(clip:"idle",),)"#);
}
