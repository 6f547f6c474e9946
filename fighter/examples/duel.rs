//! Your character with your clips against a bot: `cargo run -p sinew-fighter --example duel -- hero.glb pack.glb`.

use sinew_fighter::glam::{Quat, Vec3};
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_fighter::{Asset, Bot, Event, Fight, Intent, Kind, Loadout, SolverWorld, Transform};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, character, pack] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a character's file and a pack of clips".into());
    };
    // Each clip's use, windows and reach are found here. Starter clips fill in what the pack lacks.
    let builder = Kind::builder(Asset::load(character)?).clips(Asset::load(pack)?);
    let knight = builder.clone().height(1.8).loadout(Loadout::sword_and_shield()).build()?;
    let ogre = builder.height(2.6).loadout(Loadout::unarmed()).build()?;

    // The physics world is yours. Sinew's solver sits beside it, and simulates the bodies.
    let mut world = SolverWorld::new(PhysicsWorld::new());
    world.insert_collider(ColliderBuilder::cuboid(50.0, 1.0, 50.0).translation(Vec3::NEG_Y), None);

    let mut fight = Fight::new(1.0 / 60.0)?;
    let hero = fight.spawn(&knight, &mut world, Transform::IDENTITY, 0)?;
    let foe = fight.spawn(&ogre, &mut world, Transform::new(Vec3::Z * 5.0, Quat::from_rotation_y(3.1)), 1)?;
    let mut bot = Bot::new(1);

    while fight[hero].is_alive() && fight[foe].is_alive() {
        // Your input goes here. This hero walks up, and attacks when in reach.
        let to_foe = fight[foe].position() - fight[hero].position();
        let in_reach = to_foe.length() < fight[hero].reach(&fight[foe], false);
        fight.set_intent(hero, Intent::walk(to_foe).attack(in_reach))?;
        fight.set_intent(foe, bot.think(&fight, foe, &world))?;

        fight.before_physics(&mut world)?;
        world.step();
        for event in fight.after_physics(&world)? {
            match event {
                Event::Blow(blow) => println!("{:?} on {:?}: {:.0} damage", blow.outcome, blow.struck, blow.damage),
                Event::Fell(id) => println!("fighter {} falls", id.index()),
                Event::Died(id, _) => println!("fighter {} dies", id.index()),
                _ => {}
            }
        }
        // Draw `knight.model()` in `fight[hero].pose()` at `fight[hero].root()`, and `fight[hero].items()`.
    }
    Ok(())
}
