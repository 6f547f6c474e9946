//! One attack, made by a fighter on a still target with the same body and empty hands, with its windows, sweep and reach.

use crate::lab::canvas::{CYAN, Canvas, GREEN, RED, WHITE};
use crate::lab::station::Overlay;
use crate::sim::{BackEnd, FighterType, Game, Level, MAN_HEIGHT};
use crate::view::{Stage, TEAM_COLORS};
use crate::{Error, TICK};
use sinew_fighter::{Attack, Event, Fight, Intent, Kind, Line, Outcome, Struck, Target, Transform};
use sinew_rig::glam::{Quat, Vec3};
use std::f32::consts::PI;

/// Seconds for which the result stays on show after the attack.
const LINGER: f32 = 0.6;
/// The reach is drawn as an arc of this many radians to each side, in this many segments.
const ARC: f32 = 0.6;
const ARC_SEGMENTS: i8 = 8;

pub struct Trial {
    game: Game,
    stage: Stage,
    pub attack: Attack,
    /// Where the attacker starts, and how far ahead the target stands, in metres.
    start: Transform,
    distance: f32,
    /// How far the attack has got and how long it is, in seconds of its move.
    pub clock: f32,
    length: f32,
    /// Seconds since it ended.
    over_for: f32,
    /// All that it has swept, and where it landed, in world space.
    swept: Vec<[Vec3; 2]>,
    pub hits: Vec<(Vec3, String)>,
}

impl Trial {
    /// The target stands at `fraction` of the attack's reach.
    pub fn new(
        [kind, target]: [&Kind; 2],
        attack: &Attack,
        start: Transform,
        fraction: f32,
        back_end: BackEnd,
    ) -> Result<Self, Error> {
        let level: Level = Level::parse(include_str!("../../../../data/lab/floor.ron"))?;
        let mut game: Game = Game::new(level.into(), Fight::default_rules(), TICK, back_end)?;
        let distance: f32 = (fraction * attack.reach).max(2.0 * kind.radius());
        let (facing, mut dummy) =
            (Transform::new(Vec3::Z * distance, Quat::from_rotation_y(PI)), FighterType::named("dummy")?);
        for (team, kind, root, [red, green, blue, _]) in
            [(0, kind, start, TEAM_COLORS[0]), (1, target, start * facing, TEAM_COLORS[2])]
        {
            dummy.color = [red, green, blue];
            game.add(kind, &dummy, team, root, None)?;
        }
        let mut stage: Stage = Stage::new(&game);
        stage.looks.iter_mut().for_each(|(_, look)| look.dye = 0.0);
        let length: f32 = attack.windows.iter().map(|window| window.to).fold(0.0, f32::max);
        let (attack, swept, hits) = (attack.clone(), Vec::new(), Vec::new());
        let mut trial = Self { game, stage, attack, start, distance, clock: 0.0, length, over_for: 0.0, swept, hits };
        trial.play(Intent::default().press(trial.attack.action));
        Ok(trial)
    }

    pub fn tick(&mut self) {
        self.play(Intent::default());
    }

    fn play(&mut self, intent: Intent) {
        let target: Target = Target::Fighter(self.game.fighter(1).id());
        self.game.tick(&[intent.target(target), Intent::default().target(Target::None)]);
        self.stage.note(&self.game);
        self.stage.bursts.advance(TICK);
        let attacker = self.game.fighter(0);
        match attacker.rules().current_move() {
            Some(own) => (self.clock, self.length) = (attacker.rules().clock(), own.duration()),
            None => self.over_for += TICK,
        }
        attacker.debug_lines(|from, to, line| self.swept.extend((line == Line::Sweep).then_some([from, to])));
        for event in self.game.events() {
            if let Event::Blow(blow) = event
                && let (Outcome::Hit, Struck::Body(_, part)) = (blow.outcome, blow.struck)
            {
                self.hits.push((
                    blow.point,
                    format!("{part:?} at {:.2} s and {:.1} m/s", self.clock, blow.velocity.length()),
                ));
            }
        }
    }

    pub fn is_over(&self) -> bool {
        self.over_for > LINGER
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>) {
        let (attack, size) = (&self.attack, self.game.fighter(0).kind().height() / MAN_HEIGHT);
        self.stage.draw_fight(&self.game, canvas.scene, canvas.between);
        self.game.fight.fighters().for_each(|fighter| canvas.fighter(fighter));
        self.swept.iter().for_each(|&[from, to]| canvas.line(Overlay::Traces, from, to, [0.1, 0.9, 1.0, 0.25]));
        self.hits.iter().for_each(|(point, _)| canvas.ball(*point, 0.035 * size, GREEN));

        let rim = |step: i8| {
            let turn: Quat = Quat::from_rotation_y(ARC * f32::from(step) / f32::from(ARC_SEGMENTS));
            self.start.transform_point(turn * Vec3::Z * attack.reach)
        };
        (-ARC_SEGMENTS..ARC_SEGMENTS).for_each(|step| canvas.rod(rim(step), rim(step + 1), 0.012 * size, CYAN));
        canvas.label(rim(-ARC_SEGMENTS), format!("reach {:.2} m", attack.reach));

        // The move's time runs along a bar above the two.
        let at = |time: f32| self.start.transform_point(Vec3::new(0.0, 2.45, 1.6 * time / self.length) * size);
        canvas.rod(at(0.0), at(self.length), 0.012 * size, WHITE);
        for window in &attack.windows {
            canvas.rod(at(window.from), at(window.to), 0.03 * size, RED);
            canvas.note(format!("window: {} from {:.2} to {:.2} s", window.limb.role().name(), window.from, window.to));
        }
        canvas.ball(at(self.clock.min(self.length)), 0.045 * size, WHITE);
        canvas.note(format!("{}, target at {:.2} m", self.game.fighter(0).loadout().name, self.distance));
        self.hits.iter().for_each(|(_, words)| canvas.note(format!("hit: {words}")));
    }
}
