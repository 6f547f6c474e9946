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
    Graph::new(
        &GraphDef::from_ron(text)?,
        &Assets::new(&SKELETON).humanoid(&humanoid).clips(clips.map(|c| c.build().unwrap())),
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

/// A frozen sample of version 1 with every kind of node and field that the fighter's file lacks.
#[test]
fn version_1_reads_as_the_same_graph_built_in_rust() {
    let text = r#"(
        version: 1, // A comment.
        parameters: [Int("n", -2), Trigger("go")],
        root_motion: (joint: "root", yaw: false, vertical: true, steady: true),
        output: Machine(name: "m", states: [
            ("a", Additive(base: Input("ragdoll"), add: Clip(clip: "c", once: true, speed: -2, start: 0.5), reference: Frame("c", 0.1))),
            ("b", Modify(base: Mirror(base: Rest), joint: "head", shift: (0, 1, 0), turn: (0, 0, 0, 1), scale: 0)),
            ("c", Linked(graph: "g", clips: [("walk", "limp")])),
        ], transitions: [(to: "b", when: [Is("go"), Equals("n", 1), Above("n", 0.5)], after: 1, priority: 3)]),
        montages: [(name: "x", slot: "s", clip: "c", inertial: true, blend_out: 0.5, warp: "w", max_warp: 2, sections: [
            (name: "one", from: 0.1, to: 0.2, then: "one"), (name: "two", clip: "d", events: [Point("p", 0)], last: true),
        ])],
    )"#;
    let additive = Additive::new(Node::Input("ragdoll".into()), clip("c").once(true).speed(-2.0).start(0.5));
    let conditions = [is("go"), Condition::Equals("n".into(), 1), Condition::Above("n".into(), 0.5)];
    let machine = Machine::new("m")
        .state("a", additive.reference(Reference::Frame("c".into(), 0.1)))
        .state("b", Modify::new(Mirror::new(Node::Rest), "head").shift(Vec3::Y).turn(Quat::IDENTITY).scale(0.0))
        .state("c", Linked::new("g").clip("walk", "limp"))
        .transition(conditions.into_iter().fold(Transition::any("b").after(1.0).priority(3), Transition::when));
    let sections = [
        Section::new("one").from(0.1).to(0.2).then("one"),
        Section::new("two").clip("d").events([Mark::Point("p".into(), 0.0)]).last(true),
    ];
    let expected = GraphDef::new(machine)
        .parameter(Parameter::Int("n".into(), -2))
        .parameter(Parameter::Trigger("go".into()))
        .root_motion(Root::default().joint("root").yaw(false).vertical(true).steady(true))
        .montage(
            Montage::new("x", "s").clip("c").inertial(true).blend_out(0.5).warp("w").max_warp(2.0).sections(sections),
        );
    assert_eq!(GraphDef::from_ron(text), Ok(expected));
}
