//! The arena on screen: a view for each player, with crosshair and hit marker, and a clock and scoreboard for all.

use super::look::{Look, power_up};
use super::players::{Hold, KEYS, Players};
use super::{Arena, ArenaInput};
use crate::app::{Controls, Screen};
use crate::sim::{RollbackCheck, Summary};
use crate::view::{Orbit, Scene, Stage, Viewpoint, hud, paint};
use egui::{Align2, Color32, Rect, RichText, vec2};
use sinew_combat::{HitStop, PowerUp};
use sinew_fighter::{Event, Fighter};
use sinew_rig::glam::{Quat, Vec2, Vec3, vec3};
use winit::keyboard::KeyCode;

/// Seconds at the start of a match for which each part of a split screen shows its keys.
const REMINDER: f32 = 12.0;

/// One part of the screen.
struct Seat {
    camera: Orbit,
    /// Whether it follows the dummy of its number, or looks over the whole arena.
    follows: bool,
    /// Its controls in the last frame, if a person has it.
    hold: Option<Hold>,
    /// Seconds for which the hit marker still shows.
    marker: f32,
}

pub struct ArenaScreen {
    pub arena: Arena,
    players: Players,
    inputs: Vec<ArenaInput>,
    seats: Vec<Seat>,
    check: RollbackCheck<Arena>,
    stage: Stage,
    look: Look,
    hit_stop: HitStop,
    between: f32,
}

impl ArenaScreen {
    /// A screen that follows the first `views` dummies, among them all the arena's players.
    pub fn new(arena: Arena, views: usize, check_rollback: bool) -> Self {
        let seat = |index: usize| {
            let (fighter, follows) = (arena.game.fighter(index), index < views);
            let camera = if follows {
                Orbit::new(fighter.chest(), heading(fighter), 0.12, 3.4)
            } else {
                Orbit::new(Vec3::ZERO, 0.0, 0.62, 13.0)
            };
            Seat { camera, follows, hold: None, marker: 0.0 }
        };
        Self {
            players: Players::new(arena.players),
            inputs: vec![ArenaInput::default(); arena.players],
            // With three, the fourth quarter has the view from above.
            seats: (0..views.next_power_of_two()).map(seat).collect(),
            check: RollbackCheck::new(check_rollback),
            stage: Stage::new(&arena.game),
            look: Look::new(&arena),
            hit_stop: HitStop::default(),
            between: 1.0,
            arena,
        }
    }

    /// The dummy nearest to the line of sight if one is close to it, or else the level there.
    fn under_crosshair(&self, seat: usize) -> Vec3 {
        let (view, game) = (self.seats[seat].camera.viewpoint(), &self.arena.game);
        let sight = (view.target - view.eye).normalize();
        let wall = game.ray(view.target, sight * 40.0).unwrap_or(view.target + sight * 40.0);
        let others =
            game.fight.fighters().filter(|other| other.id().index() != seat).map(|other| other.chest() - view.target);
        let on_line = others.filter(|way| {
            (0.0..wall.distance(view.target) + 1.0).contains(&way.dot(sight)) && way.reject_from(sight).length() < 0.8
        });
        on_line.min_by(|a, b| a.length().total_cmp(&b.length())).map_or(wall, |way| view.target + way)
    }

    fn scoreboard(&self, ui: &egui::Ui) {
        let (game, mut ranking) = (&self.arena.game, Vec::new());
        game.fight.combat().rank(&mut ranking);
        let over = self.arena.over_for > 0.0;
        // On a split screen it lies where the parts meet, and covers a little of each.
        let (within, anchor) = match self.seats.len() {
            _ if over => (ui.max_rect(), Align2::CENTER_CENTER),
            1 => (ui.max_rect(), Align2::RIGHT_TOP),
            2 => (ui.max_rect().with_min_y(44.0), Align2::CENTER_TOP),
            _ => (ui.max_rect(), Align2::CENTER_CENTER),
        };
        let size = if over { 26.0 } else { 14.0 };
        hud::panel(ui, "scores", within, anchor, |ui| {
            let mut row = |cells: [String; 4], color: Color32| {
                cells.into_iter().for_each(|cell| _ = ui.label(RichText::new(cell).size(size).color(color)));
                ui.end_row();
            };
            row(["", "dealt", "received", "points"].map(String::from), Color32::LIGHT_GRAY);
            for (place, id) in (1..).zip(ranking) {
                let (member, rules) = (&game.members[id.index()], game.fighter(id.index()).rules());
                let [dealt, received, points] =
                    [rules.dealt(), rules.received(), rules.score()].map(|n| (n.round() as i32).to_string());
                row([format!("{place}. {}", member.name), dealt, received, points], hud::color(paint(member.color)));
            }
        });
    }
}

/// The way that a dummy faces, about +Y from +Z, in radians.
fn heading(fighter: &Fighter) -> f32 {
    let ahead = fighter.root().rotation * Vec3::Z;
    ahead.x.atan2(ahead.z)
}

impl Screen for ArenaScreen {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        if controls.pressed(KeyCode::KeyR) {
            self.arena.restart();
            self.check.restart();
        }
        let holds = self.players.read(controls, seconds);
        for (index, hold) in holds.into_iter().enumerate().take(self.seats.len()) {
            let (seat, playing) = (&mut self.seats[index], index < self.inputs.len());
            (seat.marker, seat.hold) = (seat.marker - seconds, hold.filter(|_| playing));
            seat.camera.steer(hold.map_or(Vec2::ZERO, |hold| hold.look), if index == 0 { controls.zoom } else { 0.0 });
            if seat.follows && seat.hold.is_none() {
                seat.camera.turn_to(heading(self.arena.game.fighter(index)), 2.5, seconds);
            }
            let (heading, own) = (Quat::from_rotation_y(seat.camera.yaw), self.stage.position(index, self.between));
            let height = if self.arena.game.fighter(index).state().is_down() { 1.0 } else { 1.6 };
            let focus = if seat.follows { own + heading * vec3(-0.45, height, 0.0) } else { vec3(0.0, 1.5, -1.5) };
            seat.camera.follow(focus.clamp(vec3(-9.7, 0.3, -9.7), Vec3::splat(9.7)), seconds * 2.0);
            seat.camera.avoid(&self.arena.game.world, seconds);
            if playing {
                let (absent, hold) = (hold.is_none(), hold.unwrap_or_default());
                let aim = Some(self.under_crosshair(index));
                let travel = heading * vec3(hold.stick.x, 0.0, hold.stick.y).clamp_length_max(1.0);
                // A press waits for the next tick.
                let (old, [fire, grab, shove, dodge]) = (self.inputs[index], hold.buttons);
                self.inputs[index] = ArenaInput {
                    travel,
                    aim,
                    grab,
                    fire: fire || old.fire,
                    shove: shove || old.shove,
                    dodge: dodge || old.dodge,
                    absent,
                };
            }
        }
        let game_seconds = self.hit_stop.advance(seconds);
        self.stage.bursts.advance(game_seconds);
        game_seconds
    }

    fn tick(&mut self) {
        self.check.tick(&mut self.arena, &self.inputs);
        self.inputs.iter_mut().for_each(|input| (input.fire, input.shove, input.dodge) = (false, false, false));
        self.stage.note(&self.arena.game);
        self.look.note(&self.arena);
        for event in self.arena.game.events() {
            let Event::Blow(blow) = event else { continue };
            let views = self.seats.iter().filter(|seat| seat.follows).count();
            let seats = &mut self.seats[..views];
            if let Some(seat) = blow.target.and_then(|id| seats.get_mut(id.index())) {
                seat.camera.jolt(blow.severity);
            }
            if let Some(seat) = blow.attacker.filter(|_| blow.damage > 0.0).and_then(|id| seats.get_mut(id.index())) {
                seat.marker = 0.35;
                // Slow motion is everybody's, so only a lone player gets it.
                self.hit_stop.add(if self.inputs.len() == 1 { blow.severity * 0.5 } else { 0.0 });
            }
        }
    }

    fn draw(&mut self, scene: &mut Scene, between: f32) {
        self.between = between;
        let (columns, rows) = (self.seats.len().min(2), self.seats.len().div_ceil(2));
        for (index, seat) in self.seats.iter().enumerate() {
            let (width, height) = (1.0 / columns as f32, 1.0 / rows as f32);
            let area = [(index % 2) as f32 * width, (index / 2) as f32 * height, width, height];
            scene.viewpoints.push(Viewpoint { area, field_of_view: 1.0, ..seat.camera.viewpoint() });
        }
        scene.shadows = (Vec3::Y, 15.5);
        self.stage.draw(&self.arena.game, scene, between);
        self.look.draw(&self.arena, scene, between);
    }

    fn hud(&mut self, ui: &mut egui::Ui, scene: &Scene) {
        let (screen, game) = (ui.max_rect(), &self.arena.game);
        for (index, (seat, view)) in self.seats.iter().zip(&scene.viewpoints).enumerate() {
            let [x, y, width, height] = view.area;
            let area = Rect::from_min_max(screen.lerp_inside([x, y]), screen.lerp_inside([x + width, y + height]));
            if !seat.follows {
                continue;
            }
            ui.painter().rect_stroke(
                area,
                0.0,
                (2.0, hud::color(paint(game.members[index].color))),
                egui::StrokeKind::Inside,
            );
            if let Some(hold) = seat.hold {
                ui.painter().circle_stroke(area.center(), 6.0, (2.0, Color32::WHITE));
                if self.seats.len() == 1 || self.arena.clock() < REMINDER {
                    // In a small part, only the sky is not in the way.
                    let corner = if self.seats.len() == 1 {
                        Align2::LEFT_BOTTOM
                    } else {
                        [Align2::LEFT_TOP, Align2::RIGHT_TOP][index % 2]
                    };
                    hud::controls(
                        ui,
                        &format!("keys {index}"),
                        area,
                        corner,
                        KEYS[if hold.has_pad { 2 } else { index }],
                    );
                }
            } else if index < self.inputs.len() {
                hud::text(ui, area.lerp_inside([0.5, 0.9]), Align2::CENTER_BOTTOM, 16.0, "No gamepad, so a bot plays");
            }
            for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
                let color = if seat.marker > 0.0 { Color32::RED } else { Color32::TRANSPARENT };
                ui.painter().line_segment([area.center() + corner * 9.0, area.center() + corner * 19.0], (3.0, color));
            }
            let powers = [PowerUp::Speed, PowerUp::Strength, PowerUp::Damage]
                .map(|kind| (kind, game.fighter(index).rules().power_left(kind)));
            let powers: Vec<String> = powers
                .iter()
                .filter(|power| power.1 > 0.0)
                .map(|&(kind, left)| format!("{} {left:.0}", power_up(kind).0))
                .collect();
            hud::text(ui, area.lerp_inside([0.5, 0.24]), Align2::CENTER_TOP, 18.0, &powers.join("   "));
        }
        let left = game.fight.combat().time_left().unwrap_or(0.0).ceil() as u32;
        hud::text(
            ui,
            screen.center_top() + vec2(0.0, 12.0),
            Align2::CENTER_TOP,
            32.0,
            &format!("{}:{:02}", left / 60, left % 60),
        );
        self.scoreboard(ui);
        if self.inputs.is_empty() {
            hud::controls(ui, "keys", screen, Align2::LEFT_BOTTOM, &KEYS[0][4..]);
        }
    }

    fn wants_mouse(&self) -> bool {
        !self.inputs.is_empty()
    }

    fn summary(&self) -> Summary {
        self.check.summary(&self.arena)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::pads::{Axis, Button, Event};
    use crate::sim::MANNEQUIN;

    fn play(screen: &mut ArenaScreen, ticks: u32, events: &[Event]) {
        events.iter().for_each(|&event| screen.players.pads.take(7, event));
        (0..ticks).for_each(|_| crate::app::step(screen).unwrap());
    }

    #[test]
    fn a_gamepad_moves_aims_and_throws_and_a_bot_plays_while_there_is_none() {
        let mut screen = ArenaScreen::new(Arena::new(&MANNEQUIN, 4, 1).unwrap(), 4, false);
        // Two gamepads, so that no bot disturbs the last player. It starts at (6, 1.5) and faces -X.
        play(&mut screen, 1, &[Event::Connected]);
        screen.players.pads.take(8, Event::Connected);
        let place = |screen: &ArenaScreen, index: usize| screen.arena.game.fighter(index).position();
        play(&mut screen, 30, &[Event::Moved(Axis::LeftX, 1.0)]);
        assert!(place(&screen, 3).z < 1.0 && (place(&screen, 3).x - 6.0).abs() < 0.2, "{}", place(&screen, 3));
        play(&mut screen, 15, &[Event::Moved(Axis::LeftX, 0.0), Event::Moved(Axis::LeftY, -1.0)]);
        play(&mut screen, 10, &[Event::Moved(Axis::LeftY, 0.0)]);
        assert!(place(&screen, 3).x > 6.2, "{}", place(&screen, 3));

        // To the right and down, where the metal box at (4.2, 0) is.
        let sight = |screen: &ArenaScreen| {
            let view = screen.seats[3].camera.viewpoint();
            (view.target - view.eye).normalize()
        };
        let before = sight(&screen);
        play(&mut screen, 8, &[Event::Moved(Axis::RightX, 0.5), Event::Moved(Axis::RightY, -0.8)]);
        assert!(sight(&screen).z < before.z - 0.1 && sight(&screen).y < before.y - 0.1, "{}", sight(&screen));
        play(&mut screen, 20, &[Event::Moved(Axis::RightX, 0.0), Event::Moved(Axis::RightY, 0.0)]);
        let trigger = [true, false].map(|down| Event::Switched(Button::RightTrigger, down));
        play(&mut screen, 30, &trigger);
        assert!(screen.arena.hands[3].lifted.is_some());
        play(&mut screen, 2, &trigger);
        assert_eq!(screen.summary().events.throw, 1);

        let walked = |screen: &ArenaScreen| screen.summary().fighters[2].walked_m;
        assert!(walked(&screen) < 0.05);
        screen.players.pads.take(8, Event::Disconnected);
        play(&mut screen, 240, &[]);
        assert!(walked(&screen) > 0.5);
    }
}
