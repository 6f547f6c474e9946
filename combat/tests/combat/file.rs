//! The RON file.

use sinew_combat::{Action, Cancel, Move, MoveKind, MoveSet, Stance};

const SPEAR: &str = include_str!("../../examples/spear.ron");

#[test]
fn a_file_gives_what_it_says() {
    let set = MoveSet::from_ron(SPEAR).unwrap();
    let poke = &set[set.find("poke").unwrap()];
    assert_eq!((poke.action(), poke.stamina(), poke.window("link")), (Action::Light, 8.0, Some(0.4..0.6)));
    assert_eq!(set[set.find("hop").unwrap()].kind(), MoveKind::Dodge);
    assert_eq!((set.stances().len(), set.unreachable()), (2, vec![]));
}

#[test]
fn the_frozen_sample_loads_whole() {
    let chop = Move::strike("chop", Action::Heavy, [0.5, 0.25, 0.75])
        .with_tags(["attack", "opener"])
        .with_window("link", 0.75..1.0)
        .with_stamina(22.0)
        .with_priority(3)
        .with_lock("active", 0.25)
        .with_stance("high");
    let expected = MoveSet::builder()
        .stances([Stance::new("low", 1.0, 1.0), Stance::new("high", 0.5, 1.25)])
        .moves([
            chop,
            Move::strike("poke", Action::Light, [0.25, 0.125, 0.5]),
            Move::new("hop", MoveKind::Dodge, Action::Dodge, [0.0, 0.25, 0.25]),
            Move::new("loose", MoveKind::Release, Action::Shoot, [0.5, 0.0, 0.25]),
            Move::new("hurl", MoveKind::Release, Action::Throw, [0.25, 0.0, 0.25]),
            Move::new("taunt", MoveKind::Plain, Action::Custom(7), [1.0, 0.0, 0.0]),
        ])
        .cancels([
            Cancel::new("idle", "any"),
            Cancel::new("chop", "poke").with_window("link"),
            Cancel::new("attack", "idle").with_window("wind_up").with_action(Action::Feint).with_stamina(4.0),
            Cancel::new("any", "idle").with_window("recovery").with_action(Action::Guard),
        ]);
    assert_eq!(MoveSet::from_ron(include_str!("frozen/moves_v1.ron")).unwrap().to_builder(), expected);
}

#[test]
fn the_readme_s_file_is_read() {
    let text = include_str!("../../README.md").split("```ron").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(MoveSet::from_ron(text).unwrap().branches(None).len(), 1);
}

#[test]
fn what_is_written_reads_back_the_same() {
    for set in [MoveSet::standard(), MoveSet::from_ron(SPEAR).unwrap(), MoveSet::default()] {
        assert_eq!(MoveSet::from_ron(&set.to_ron()), Ok(set));
    }
}

#[test]
fn other_ways_of_saving_it_read_the_same() {
    for text in [
        format!("\u{feff}{SPEAR}"),
        SPEAR.replace('\n', "\r\n"),
        SPEAR.replace('\n', "\r"),
        SPEAR.replace("    ", "\t"),
        SPEAR.replacen("\n(", "\nMoveSet(", 1),
        SPEAR.replace("on: Feint", "on: Some(Feint)"),
        SPEAR.replace("version: 1,", "version: /* of the format */ 1 ,"),
    ] {
        assert_eq!(MoveSet::from_ron(&text), MoveSet::from_ron(SPEAR));
    }
}

#[test]
fn a_mistake_is_refused_by_name_and_line() {
    for (right, wrong, named) in [
        ("version: 1,", "version: 2, sounds: [Clang],", "version 2 is newer"),
        ("version: 1,", "version: 0,", "version 0"),
        ("to: \"lunge\"", "to: \"lnuge\"", "`lnuge`"),
        ("during: \"link\"", "during: \"lnik\"", "`lnik`"),
        ("to: 0.6", "to: 0.9", "window `link`"),
        ("stance: \"high\"", "stance: \"hihg\"", "`hihg`"),
        ("speed: 0.9", "speed: -1", "`speed`"),
        ("stamina: 8,", "stamina: NaN,", "`stamina`"),
        ("stamina: 8,", "stamnia: 8,", "`stamnia`"),
        ("on: Feint", "on: Faint", "`Faint`"),
        ("stamina: 8,", "stamina: 8;", "comma"),
    ] {
        let line = 1 + SPEAR.lines().position(|line| line.contains(right)).unwrap();
        for text in [SPEAR.to_string(), SPEAR.replace('\n', "\r\n")] {
            let error = MoveSet::from_ron(&text.replacen(right, wrong, 1)).unwrap_err().to_string();
            assert!(
                error.starts_with(&format!("line {line}: ")) && error.contains(named),
                "{wrong}, line {line}: {error}"
            );
        }
    }
}

#[test]
fn a_file_with_no_version_or_cut_short_is_refused() {
    assert!(MoveSet::from_ron("(moves: [])").unwrap_err().to_string().contains("`version`"));
    for length in 0..SPEAR.trim_end().len() {
        assert!(MoveSet::from_ron(&SPEAR[..length]).unwrap_err().line().is_some());
    }
}
