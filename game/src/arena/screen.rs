//! The arena on screen: a view for each player, with crosshair and hit marker, and a clock and scoreboard for all.

use super::look::{Look, power_up};
use super::players::{FIRST_KEYS, Players, SECOND_KEYS};
use super::{Arena, ArenaInput};
use crate::app::{Controls, Screen};
use crate::screens::stage::{Stage, paint};
use crate::sim::ray;
use crate::view::{Orbit, Scene, Viewpoint, hud};
use crate::{Error, Match, RollbackCheck, Summary};
use egui::{Align2, Color32, RichText, vec2};
use sinew_combat::{Event, HitStop, PowerUp};
use sinew_rig::glam::{Quat, Vec3, vec3};
use winit::keyboard::KeyCode;

/// One player's part of the screen, or the spectator's.
struct Seat {
    camera: Orbit,
    /// Seconds for which the hit marker still shows.
    marker: f32,
}

pub struct ArenaScreen {
    arena: Arena,
    players: Players,
    inputs: Vec<ArenaInput>,
    seats: Vec<Seat>,
    check: Option<RollbackCheck<Arena>>,
    stage: Stage,
    look: Look,
    hit_stop: HitStop,
    between: f32,
}

impl ArenaScreen {
    pub fn new(arena: Arena, players: usize, check_rollback: bool) -> Result<Self, Error> {
        let seat = |index: usize| {
            let fighter = &arena.game.fighters[index];
            let ahead = fighter.mover.root.rotation * Vec3::Z;
            let camera = match players {
                0 => Orbit::new(Vec3::ZERO, 0.0, 0.62, 13.0),
                _ => Orbit::new(fighter.chest(), ahead.x.atan2(ahead.z), 0.12, 3.4),
            };
            Seat { camera, marker: 0.0 }
        };
        Ok(Self {
            players: Players::new(players)?,
            inputs: vec![ArenaInput::default(); players],
            seats: (0..players.max(1)).map(seat).collect(),
            check: check_rollback.then(RollbackCheck::default),
            stage: Stage::new(&arena.game),
            look: Look::new(&arena),
            hit_stop: HitStop::default(),
            between: 1.0,
            arena,
        })
    }

    /// The dummy nearest to the line of sight if one is close to it, or else the level there.
    fn under_crosshair(&self, seat: usize) -> Vec3 {
        let (view, game) = (self.seats[seat].camera.viewpoint(), &self.arena.game);
        let sight = (view.target - view.eye).normalize();
        let wall = ray(&game.world, view.target, sight * 40.0).unwrap_or(view.target + sight * 40.0);
        let others =
            game.fighters.iter().filter(|other| other.id.index() != seat).map(|other| other.chest() - view.target);
        let on_line = others.filter(|way| {
            (0.0..wall.distance(view.target) + 1.0).contains(&way.dot(sight)) && way.reject_from(sight).length() < 0.8
        });
        on_line.min_by(|a, b| a.length().total_cmp(&b.length())).map_or(wall, |way| view.target + way)
    }

    fn scoreboard(&self, ui: &egui::Ui) {
        let (game, mut ranking) = (&self.arena.game, Vec::new());
        game.combat.rank(&mut ranking);
        let (anchor, size) =
            if self.arena.over_for > 0.0 { (Align2::CENTER_CENTER, 26.0) } else { (Align2::RIGHT_TOP, 14.0) };
        hud::panel(ui, "scores", anchor, |ui| {
            let mut row = |cells: [String; 4], color: Color32| {
                cells.into_iter().for_each(|cell| _ = ui.label(RichText::new(cell).size(size).color(color)));
                ui.end_row();
            };
            row(["", "dealt", "received", "points"].map(String::from), Color32::LIGHT_GRAY);
            for (place, id) in (1..).zip(ranking) {
                let (fighter, rules) = (&game.fighters[id.index()], &game.combat[id]);
                let [dealt, received, points] =
                    [rules.dealt(), rules.received(), rules.score()].map(|n| (n.round() as i32).to_string());
                row(
                    [format!("{place}. {}", fighter.kind.traits.name), dealt, received, points],
                    hud::color(paint(fighter)),
                );
            }
        });
    }
}

impl Screen for ArenaScreen {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        if controls.pressed(KeyCode::KeyR) {
            self.arena.restart();
            self.check.iter_mut().for_each(RollbackCheck::restart);
        }
        let holds = self.players.read(controls, seconds);
        for (index, hold) in holds.into_iter().enumerate().take(self.seats.len()) {
            let (seat, playing) = (&mut self.seats[index], index < self.inputs.len());
            seat.marker -= seconds;
            seat.camera.steer(hold.look, controls.zoom);
            let (heading, own) = (Quat::from_rotation_y(seat.camera.yaw), self.stage.position(index, self.between));
            let focus = if playing { own + heading * vec3(-0.45, 1.6, 0.0) } else { vec3(0.0, 1.5, -1.5) };
            seat.camera.follow(focus.clamp(vec3(-9.7, 0.3, -9.7), Vec3::splat(9.7)), seconds * 2.0);
            seat.camera.avoid(&self.arena.game.world, seconds);
            if playing {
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
                };
            }
        }
        let game_seconds = self.hit_stop.advance(seconds);
        self.stage.bursts.advance(game_seconds);
        game_seconds
    }

    fn tick(&mut self) {
        match &mut self.check {
            Some(check) => check.tick(&mut self.arena, &self.inputs),
            None => self.arena.tick(&self.inputs),
        }
        self.inputs.iter_mut().for_each(|input| (input.fire, input.shove, input.dodge) = (false, false, false));
        self.stage.note(&self.arena.game);
        self.look.note(&self.arena);
        for event in self.arena.game.events() {
            let Event::Blow(blow) = event else { continue };
            if let Some(seat) = blow.contact.target.fighter().and_then(|id| self.seats.get_mut(id.index())) {
                seat.camera.jolt(blow.severity);
            }
            if let Some(seat) = blow.credit.filter(|_| blow.damage > 0.0).and_then(|id| self.seats.get_mut(id.index()))
            {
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
        for (index, Viewpoint { area: [x, y, width, height], .. }) in
            scene.viewpoints.iter().enumerate().take(self.inputs.len())
        {
            let area =
                egui::Rect::from_min_max(screen.lerp_inside([*x, *y]), screen.lerp_inside([x + width, y + height]));
            ui.painter().rect_stroke(
                area,
                0.0,
                (2.0, hud::color(paint(&game.fighters[index]))),
                egui::StrokeKind::Inside,
            );
            ui.painter().circle_stroke(area.center(), 6.0, (2.0, Color32::WHITE));
            for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
                let color = if self.seats[index].marker > 0.0 { Color32::RED } else { Color32::TRANSPARENT };
                ui.painter().line_segment([area.center() + corner * 9.0, area.center() + corner * 19.0], (3.0, color));
            }
            let powers = [PowerUp::Speed, PowerUp::Strength, PowerUp::Damage]
                .map(|kind| (kind, game.combat[game.fighters[index].id].power_left(kind)));
            let powers: Vec<String> = powers
                .iter()
                .filter(|power| power.1 > 0.0)
                .map(|&(kind, left)| format!("{} {left:.0}", power_up(kind).0))
                .collect();
            hud::text(ui, area.lerp_inside([0.5, 0.62]), Align2::CENTER_TOP, 18.0, &powers.join("   "));
        }
        let left = game.combat.time_left().unwrap_or(0.0).ceil() as u32;
        hud::text(
            ui,
            screen.center_top() + vec2(0.0, 12.0),
            Align2::CENTER_TOP,
            32.0,
            &format!("{}:{:02}", left / 60, left % 60),
        );
        self.scoreboard(ui);
        let keys = [FIRST_KEYS, SECOND_KEYS][..self.inputs.len().min(2)].concat();
        hud::controls(ui, &[&keys[..], &[("R, Esc", "restart; free the mouse, then quit")]].concat());
    }

    fn wants_mouse(&self) -> bool {
        !self.inputs.is_empty()
    }

    fn summary(&self) -> Option<Summary> {
        Some(self.check.as_ref().map_or_else(|| self.arena.summary(), |check| check.summary(&self.arena)))
    }
}
