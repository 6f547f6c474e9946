//! One fighter attacks without pause. The other parries and answers, until the match is over.
//!
//! There is no geometry here: a blow meets the shield if the guard is up, and otherwise the chest.

use sinew_combat::glam::Vec3;
use sinew_combat::{
    Action, BodyPart, Combat, Contact, Error, Event, FighterDef, Input, MoveSet, Phase, Section, Source, Struck,
};

fn main() -> Result<(), Error> {
    let (mut combat, knight) = (Combat::default(), FighterDef::new(MoveSet::standard()));
    let (brute, fencer) = (combat.add(&knight, 0)?, combat.add(&knight, 1)?);
    let mut landed = [0; 2];

    while combat.result().is_none() && combat.time() < 60.0 {
        let is_near = combat[brute].coming_window().is_some_and(|window| window.start < 0.1);
        let answer =
            (combat[brute].phase() == Phase::Recoil && combat[fencer].phase().is_free()).then_some(Action::Light);
        assert!(combat.set_input(brute, Action::Heavy).is_ok());
        assert!(combat.set_input(fencer, Input::new(answer, is_near)).is_ok());
        assert!(combat.advance(1.0 / 60.0).is_ok());

        for (attacker, defender) in [(brute, fencer), (fencer, brute)] {
            let swing = combat[attacker].swing();
            let Some(window) = combat[attacker].window().filter(|_| landed[attacker.index()] != swing) else {
                continue;
            };
            landed[attacker.index()] = swing;
            let target = match combat[defender].phase() {
                Phase::Guard => Struck::Shield(defender),
                _ => Struck::Body(defender, BodyPart::Torso),
            };
            let contact = Contact::new(Source::Weapon(attacker, Section::Edge), target, Vec3::X * 16.0);
            assert!(combat.report(contact.at(window.start, Vec3::ZERO, -Vec3::X)).is_ok());
        }
        combat.resolve();

        while let Some(event) = combat.poll_event() {
            match event {
                Event::Blow(blow) => {
                    println!(
                        "{:5.2} s  {:?} on {:?}, {:.0} damage",
                        combat.time(),
                        blow.outcome,
                        blow.contact.struck,
                        blow.damage
                    );
                }
                Event::MatchEnded(result) => println!("{result:?}"),
                _ => {}
            }
        }
    }
    Ok(())
}
