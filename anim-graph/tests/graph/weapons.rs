use sinew_anim_graph::GraphDef;
use sinew_anim_graph::def::*;
use sinew_anim_graph::rig::ClipBuilder;

use crate::stage::*;

fn clips() -> Vec<ClipBuilder<'static>> {
    let moving = |name: &str, events: &[&str]| {
        events.iter().zip([0.3, 0.7]).fold(ramp(name, 1.0, 10.0), |clip, (&event, time)| clip.event(event, time))
    };
    vec![
        ramp("walk", 100.0, 0.0),
        moving("draw", &["take"]),
        moving("ready", &[]),
        moving("cut", &[]),
        moving("sheathe", &["put"]),
        moving("nock", &["take_arrow"]),
        moving("shoot", &["drop_arrow", "take_arrow"]),
        moving("unnock", &["drop_arrow"]),
        moving("throw", &["take_bomb", "drop_bomb"]),
    ]
}

fn armed(hands: impl Into<Node>) -> GraphDef {
    GraphDef::new(Layer::new(clip("walk"), hands).part(Part::new("spine")))
        .item(Item::new("sword", "belt_l").on("take", "grip_r").on("put", "belt_l"))
}

fn arsenal(unnock: &str) -> Actor {
    let weapons = [
        Weapon::new("sword").draw("draw").ready("ready").attack("cut").unready("sheathe"),
        Weapon::new("bow").draw("nock").ready("ready").attack("shoot").unready(unnock),
        Weapon::new("grenade").attack("throw"),
    ];
    let def = armed(Weapons::new("hands", "n", weapons).attack("go"))
        .item(Item::new("arrow", "back").on("take_arrow", "grip_r").on("drop_arrow", "back"))
        .item(Item::new("bomb", "belt_l").on("take_bomb", "grip_r").on("drop_bomb", "belt_l"));
    Actor::new(def, clips())
}

fn socket<'a>(actor: &'a Actor, item: &str) -> &'a str {
    &actor.graph.item_socket(&actor.state, actor.graph.item(item).unwrap()).unwrap().name
}

#[test]
fn each_weapon_goes_through_its_cycle_over_the_walk() {
    let mut actor = arsenal("unnock");
    assert_eq!(socket(actor.set("n", 1).step(0.29), "sword"), "belt_l");
    assert_eq!(socket(actor.step(0.21), "sword"), "grip_r");
    near(actor.head(), 10.5);
    near(actor.x("foot_l"), 0.5);
    actor.step(1.5).go().step(2.0).set("n", 2).step(3.0);
    assert_eq!([socket(&actor, "sword"), socket(&actor, "arrow")], ["belt_l", "grip_r"]);
    assert_eq!(socket(actor.go().step(0.5), "arrow"), "back");
    actor.step(1.5).set("n", 3).step(2.0).go().step(0.5);
    assert_eq!([socket(&actor, "arrow"), socket(&actor, "bomb")], ["back", "grip_r"]);
    near(actor.step(1.5).head(), 13.0);
    let states: Vec<&str> = actor.log.iter().filter_map(|event| event.0.strip_prefix('>')).collect();
    let expected = "sword.draw sword.ready sword.attack sword.ready sword.unready empty \
                    bow.draw bow.ready bow.attack bow.ready bow.unready empty grenade.attack empty";
    assert_eq!(states.join(" "), expected);
    assert_eq!(actor.graph.dead_ends(), []);
}

#[test]
fn an_attack_parameter_that_could_start_nothing_is_refused() {
    let sword = || Weapons::new("hands", "n", [Weapon::new("sword").draw("draw").ready("ready").unready("sheathe")]);
    assert!(build(armed(sword()), clips()).is_ok());
    let error = build(armed(sword().attack("go")), clips()).unwrap_err().to_string();
    assert!(error.contains("`hands`") && error.contains("no weapon has an attack clip"), "{error}");
}

#[test]
fn an_unready_that_forgets_the_arrow_is_found() {
    let found: Vec<String> = arsenal("ready").graph.dead_ends().iter().map(ToString::to_string).collect();
    assert!(found.contains(&"no way back to empty hands from `hands/bow.unready`, holding arrow".into()), "{found:?}");
}

#[test]
fn a_state_without_a_way_out_is_found_also_across_nesting() {
    let cycle = || {
        Machine::new("hands")
            .state("empty", Node::Base)
            .state("draw", clip("draw").once(true))
            .state("sheathe", clip("sheathe").once(true))
            .transition(Transition::new("empty", "draw").when(is("on")))
            .transition(Transition::new("draw", "sheathe").exit(1.0))
            .transition(Transition::new("sheathe", "empty").exit(0.5))
    };
    let stuck = |machine: Machine| -> Vec<String> {
        build(armed(machine), clips()).unwrap().dead_ends().into_iter().map(|end| end.state).collect()
    };
    assert!(stuck(cycle()).is_empty());
    let taunt =
        |from: &str, exit| cycle().state("taunt", clip("ready")).transition(Transition::new(from, "taunt").exit(exit));
    assert_eq!(stuck(taunt("sheathe", 0.2)), ["hands/taunt"]);
    assert!(stuck(taunt("sheathe", 0.4)).is_empty(), "by then the sword is away");
    let outer = Machine::new("life").state("alive", cycle()).state("stunned", clip("ready"));
    assert_eq!(stuck(outer.transition(Transition::any("stunned").when(is("go")))), ["life/stunned"]);
}
