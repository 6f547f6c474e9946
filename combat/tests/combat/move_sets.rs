//! Rules, the table that they make, and what is refused.

use sinew_combat::{Action, Cancel, Error, Move, MoveSet, Stance};

fn strike(name: &str) -> Move {
    Move::strike(name, Action::Light, [0.2, 0.1, 0.3])
}

#[test]
fn one_rule_makes_thousands_of_branches() {
    let moves = (0..60).map(|i| Move::strike(format!("move {i}"), Action::Custom(i), [0.1; 3]).with_tags(["special"]));
    let set = MoveSet::builder().moves(moves).cancels([Cancel::new("special", "special")]).build().unwrap();
    assert_eq!(set.moves().iter().map(|own| set.branches(set.find(own.name())).len()).sum::<usize>(), 3600);
    assert_eq!(set.unreachable().len(), 60, "nothing leads in from idle");
}

#[test]
fn the_table_prints_and_names_a_move_that_an_earlier_rule_hides() {
    let set = MoveSet::builder()
        .moves([strike("jab"), strike("hook")])
        .cancels([
            Cancel::new("idle", "jab"),
            Cancel::new("jab", "jab").with_window("active"),
            Cancel::new("jab", "idle").with_window("recovery").with_action(Action::Light).with_stamina(2.0),
            Cancel::new("jab", "jab").with_window("wind_up"),
            Cancel::new("jab", "hook"),
        ])
        .build()
        .unwrap();
    let table = "\
from  seconds         on          to
idle  any             Light       jab
jab   0.200 to 0.300  Light       jab
jab   0.300 to 0.600  Light       idle, for 2 more stamina
jab   0.000 to 0.200  Light       jab
unreachable: hook
";
    assert_eq!(set.to_string(), table);
    assert_eq!(MoveSet::standard().unreachable(), []);
}

#[test]
fn a_flawed_set_is_refused_by_name() {
    let with = |new: Move| MoveSet::builder().moves([strike("jab"), new]);
    let rule = |cancel: Cancel| with(strike("hook")).cancels([cancel]);
    for (builder, name) in [
        (with(strike("jab")), "jab"),
        (with(strike("idle")), "idle"),
        (with(strike("hook").with_tags(["jab"])), "jab"),
        (with(strike("hook").with_window("late", 0.5..0.7)), "late"),
        (with(strike("hook").with_window("early", -0.1..0.2)), "early"),
        (with(strike("hook").with_window("odd", f32::NAN..0.2)), "odd"),
        (with(strike("hook").with_window("active", 0.1..0.2)), "active"),
        (with(strike("hook").with_lock("lunge", 0.0)), "lunge"),
        (with(strike("hook").with_lock("active", 1.5)), "mobility"),
        (with(strike("hook").with_stance("high")), "high"),
        (with(strike("hook").with_stamina(-1.0)), "stamina"),
        (with(Move::strike("hook", Action::Light, [f32::NAN, 0.1, 0.1])), "wind_up"),
        (with(Move::strike("hook", Action::Light, [0.1, 0.0, 0.1])), "active"),
        (MoveSet::builder().stances([Stance::new("still", 0.0, 1.0)]), "speed"),
        (rule(Cancel::new("jab", "hoook")), "hoook"),
        (rule(Cancel::new("jabs", "hook")), "jabs"),
        (rule(Cancel::new("jab", "hook").with_window("link")), "link"),
        (rule(Cancel::new("idle", "hook").with_window("active")), "active"),
        (rule(Cancel::new("jab", "idle")), "idle"),
    ] {
        let error = builder.build().unwrap_err();
        assert!(
            matches!(&error, Error::MoveSet { name: named, .. } if named == name)
                && error.to_string().contains(&format!("`{name}`")),
            "{name}: {error}"
        );
    }
    assert!(with(strike("hook").with_window("whole", 0.0..0.6)).build().is_ok());
}
