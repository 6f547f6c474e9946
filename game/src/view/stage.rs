//! Draws a game between two ticks: its level, fighters, items, trails, missiles and bursts.

use super::effects::{TRAIL_LIFE, draw_fire, draw_trail};
use super::gear::{ARROW_LENGTH, ItemLook, draw_arrow, draw_grenade};
use super::{Bursts, Color, Figure, FigureLook, Outfit, Scene, Scenery};
use crate::sim::{Game, Level, MAN_HEIGHT};
use sinew_fighter::{Blow, Cause, Event, Fight, Fighter, Form, Kind, Limb, Outcome};
use sinew_rig::Side;
use sinew_rig::glam::Vec3;
use sinew_traces::{Motion, Placement, Trail};
use std::sync::Arc;

/// A trail starts this fraction of the way from a weapon's grip to its point.
const TRAIL_BASE: f32 = 0.26;
/// A fire grows to its full strength in this many seconds.
const KINDLING: f32 = 0.17;

/// One fighter as it was shown at the end of the last two ticks.
struct Shown {
    /// Its kind's place in [`Stage::looks`].
    look: usize,
    figure: Figure,
    outfit: Outfit,
    /// Of the weapon in each hand.
    trails: [Option<WeaponTrail>; 2],
}

struct WeaponTrail {
    /// In the weapon's space.
    point: Vec3,
    /// The weapon in world space, at the end of the last tick.
    place: Placement,
    /// The velocity of what its owner stands on, which carries the trail.
    ground: Vec3,
    trail: Trail,
}

/// A colour in linear RGB, as paint.
pub fn paint([red, green, blue]: [f32; 3]) -> Color {
    [red, green, blue, 1.0]
}

pub struct Stage {
    level: Arc<Level>,
    scenery: Scenery,
    /// Whether the level is to hide no fighter from the first viewpoint.
    pub keeps_fighters_in_view: bool,
    /// One for each kind that has been seen.
    pub looks: Vec<(Kind, FigureLook)>,
    items: Vec<Arc<ItemLook>>,
    fighters: Vec<Shown>,
    pub bursts: Bursts,
}

impl Stage {
    pub fn new(game: &Game) -> Self {
        let mut stage = Self {
            level: game.level.clone(),
            scenery: Scenery::new(&game.level),
            keeps_fighters_in_view: false,
            looks: Vec::new(),
            items: Vec::new(),
            fighters: Vec::new(),
            bursts: Bursts::new(),
        };
        stage.note(game);
        stage
    }

    /// Takes in the tick that the game has just played, or the start of a new round.
    pub fn note(&mut self, game: &Game) {
        if !Arc::ptr_eq(&self.level, &game.level) {
            (self.level, self.scenery) = (game.level.clone(), Scenery::new(&game.level));
            self.fighters.clear();
        }
        for (index, fighter) in game.fight.fighters().enumerate() {
            if index == self.fighters.len() {
                let (look, mut figure) =
                    (self.look_of(fighter.kind()), Figure::new(&fighter.kind().model().skeleton, fighter.root()));
                figure.cut(fighter.root(), fighter.pose());
                self.fighters.push(Shown { look, figure, outfit: Outfit::default(), trails: [None, None] });
            }
            let shown: &mut Shown = &mut self.fighters[index];
            shown.figure.show(fighter.root(), fighter.pose());
            shown.outfit.note(fighter, &mut self.items);
            Side::BOTH.into_iter().for_each(|side| shown.note_trail(fighter, side, &game.fight));
        }
        for event in game.events() {
            let concerned: Option<&Fighter> = match *event {
                Event::Blow(blow) => blow.target.or(blow.attacker).map(|id| &game.fight[id]),
                Event::Exploded { center, .. } => {
                    let distance = |fighter: &Fighter| fighter.position().distance(center);
                    game.fight.fighters().min_by(|a, b| distance(a).total_cmp(&distance(b)))
                }
                _ => continue,
            };
            let size: f32 = concerned.map_or(1.0, |fighter| fighter.kind().height() / MAN_HEIGHT);
            self.bursts.show(event, size, concerned.map_or(Vec3::ZERO, |fighter| fighter.ragdoll().ground_velocity()));
            let Event::Blow(blow) = event else { continue };
            // Hit-stop then lingers on the contact, and not on the way to it.
            for id in [blow.attacker, blow.target].into_iter().flatten().filter(|_| is_stopped(blow)) {
                self.fighters[id.index()].figure.cut(game.fight[id].root(), game.fight[id].pose());
            }
        }
    }

    fn look_of(&mut self, kind: &Kind) -> usize {
        self.looks.iter().position(|(known, _)| std::ptr::eq(known.model(), kind.model())).unwrap_or_else(|| {
            self.looks.push((kind.clone(), FigureLook::new(kind.model())));
            self.looks.len() - 1
        })
    }

    /// A fighter's pose over the last tick.
    pub fn figure(&self, fighter: usize) -> &Figure {
        &self.fighters[fighter].figure
    }

    /// A fighter's place on the ground, `between` of the way through the last tick.
    pub fn position(&self, fighter: usize, between: f32) -> Vec3 {
        self.figure(fighter).root_at(between).translation
    }

    pub fn draw(&self, game: &Game, scene: &mut Scene, between: f32) {
        let watched = game.fight.fighters().filter(|_| self.keeps_fighters_in_view);
        let tips = watched.clone().flat_map(|fighter| [Limb::LeftHand, Limb::RightHand].map(|limb| fighter.tip(limb)));
        let in_view: Vec<Vec3> =
            watched.flat_map(Fighter::hurt_shapes).map(|shape| shape.world().center()).chain(tips).collect();
        self.scenery.draw(scene, &in_view);
        self.draw_fight(game, scene, between);
    }

    /// All but the level.
    pub fn draw_fight(&self, game: &Game, scene: &mut Scene, between: f32) {
        let ago: f32 = (1.0 - between) * game.fight.time_step();
        for (shown, member) in self.fighters.iter().zip(&game.members) {
            let ((kind, look), (root, model)) = (&self.looks[shown.look], shown.figure.at(between));
            look.draw(scene, root.into(), &model, paint(member.color));
            shown.outfit.draw(scene, kind, root.into(), &model, paint(member.color));
            shown
                .trails
                .iter()
                .flatten()
                .for_each(|weapon| draw_trail(&weapon.trail, ago, weapon.ground, &mut scene.glow));
        }
        for missile in game.fight.missiles() {
            let point: Vec3 = missile.position() - missile.velocity() * ago * f32::from(missile.is_flying());
            let size: f32 = game.fight.get(missile.owner()).map_or(1.0, |owner| owner.kind().height() / MAN_HEIGHT);
            match missile.is_grenade() {
                true => draw_grenade(scene, point, size),
                // Its point sinks into what it strikes.
                false => {
                    draw_arrow(scene, point - missile.heading() * 0.88 * ARROW_LENGTH * size, missile.heading(), size)
                }
            }
        }
        for fire in game.fight.fires() {
            let strength: f32 = (fire.age / KINDLING).min(fire.life - fire.age).min(1.0);
            draw_fire(fire.center, fire.radius, fire.age - ago + game.fight.time_step(), strength, &mut scene.glow);
        }
        self.bursts.draw(ago, &mut scene.glow);
    }
}

/// Whether a strike ended at its contact.
fn is_stopped(blow: &Blow) -> bool {
    matches!(blow.cause, Cause::Strike(_)) && !matches!(blow.outcome, Outcome::Hit | Outcome::Dodged)
}

impl Shown {
    fn note_trail(&mut self, fighter: &Fighter, side: Side, fight: &Fight) {
        let (slot, limb, dt) =
            (&mut self.trails[side as usize], [Limb::LeftHand, Limb::RightHand][side as usize], fight.time_step());
        let weapon = fighter
            .items()
            .find(|held| held.in_hand && held.side == side && matches!(held.item.form, Form::Weapon { .. }));
        let Some(held) = weapon else { return *slot = None };
        let (point, place) =
            (held.transform.inverse_transform_point(fighter.tip(limb)), Placement::from(held.transform.to_affine()));
        slot.take_if(|own| !own.point.abs_diff_eq(point, 0.01));
        let own: &mut WeaponTrail = slot.get_or_insert_with(|| WeaponTrail {
            point,
            place,
            ground: Vec3::ZERO,
            trail: Trail::new(TRAIL_BASE * point, point, TRAIL_LIFE + dt),
        });
        own.ground = fighter.ragdoll().ground_velocity();
        let carried: Placement = Placement::at(own.ground * dt);
        let _ = own.trail.carry(carried);
        let arc: Motion = Motion::arc(carried * std::mem::replace(&mut own.place, place), place);
        let ends_it = |event: &Event| matches!(event, Event::Blow(blow) if blow.attacker == Some(fighter.id()) && blow.cause == Cause::Strike(limb));
        let was_stopped: bool = fighter.attack().is_some() && fight.events().iter().any(ends_it);
        let _ = match fighter.traced_tip(limb).is_some() || was_stopped {
            true => own.trail.record(dt, |time| arc.at(time / dt)),
            false => own.trail.fade(dt),
        };
    }
}
