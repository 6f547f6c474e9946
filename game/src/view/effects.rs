//! Sparks, chips and blade trails. They follow game time, and never affect the game.

use super::{Color, Glow};
use sinew_fighter::{Cause, Event, Outcome, Random};
use sinew_rig::glam::{Vec2, Vec3, vec3};
use sinew_traces::Trail;
use std::f32::consts::TAU;

/// How long a blade's trail lasts, in seconds.
pub const TRAIL_LIFE: f32 = 0.13;

#[derive(Clone, Copy, Debug)]
struct Particle {
    position: Vec3,
    /// Its own velocity, and that of the deck over which it flies.
    velocity: Vec3,
    ground: Vec3,
    life: f32,
    width: f32,
    /// In m/s².
    gravity: f32,
    color: Color,
}

/// One kind of burst, for a man.
struct Burst {
    count: usize,
    /// In m/s and metres.
    speed: f32,
    width: f32,
    color: Color,
}

const FLAME: Burst = Burst { count: 140, speed: 8.0, width: 0.06, color: [1.0, 0.4, 0.05, 0.8] };
const CHIPS: Burst = Burst { count: 22, speed: 2.2, width: 0.018, color: [0.9, 0.04, 0.02, 1.0] };
const SPARKS: Burst = Burst { count: 26, speed: 4.5, width: 0.007, color: [1.0, 0.75, 0.2, 1.0] };
const FLASH: Burst = Burst { count: 60, speed: 7.0, width: 0.009, color: [0.55, 0.85, 1.0, 1.0] };
const DUST: Burst = Burst { count: 30, speed: 1.6, width: 0.03, color: [0.6, 0.55, 0.45, 0.7] };
/// The radius in metres of the blast that the flame is for, and of the fire that its tongues are for.
const BLAST_RADIUS: f32 = 3.0;
const FIRE_RADIUS: f32 = 1.1;

#[derive(Clone, Debug)]
pub struct Bursts {
    particles: Vec<Particle>,
    random: Random,
}

impl Bursts {
    pub fn new() -> Self {
        Self { particles: Vec::new(), random: Random(0) }
    }

    /// Red chips for a hit, yellow sparks for a block, a blue flash for a parry, dust off a wall and flame for a blast.
    /// `size` is the height of whoever is struck, over a man's, and `ground` the velocity of what they stand on.
    pub fn show(&mut self, event: &Event, size: f32, ground: Vec3) {
        let blow = match *event {
            Event::Exploded { center, radius, .. } => {
                return self.burst(&FLAME, center, [Vec3::Y * 2.5, ground], radius / BLAST_RADIUS);
            }
            Event::Blow(blow) if !matches!(blow.cause, Cause::Hazard(_) | Cause::Shove) => blow,
            _ => return,
        };
        let (burst, drift): (&Burst, Vec3) = match blow.outcome {
            Outcome::Hit => (&CHIPS, blow.velocity.clamp_length_max(1.5) + blow.normal),
            Outcome::Block | Outcome::Clash => (&SPARKS, blow.normal * 2.0),
            Outcome::Parry => (&FLASH, Vec3::ZERO),
            Outcome::World => (&DUST, blow.normal * 1.5),
            _ => return,
        };
        self.burst(burst, blow.point, [drift, ground], size);
    }

    /// Streaks from a point, which spread about a common `drift` over the `ground`, in m/s. All lengths are multiplied by `size`.
    fn burst(&mut self, burst: &Burst, point: Vec3, [drift, ground]: [Vec3; 2], size: f32) {
        let Burst { count, speed, width, color } = *burst;
        for _ in 0..count {
            let mut signed = || self.random.range(-1.0, 1.0);
            let velocity: Vec3 = (drift + vec3(signed(), signed(), signed()).clamp_length(0.3, 1.0) * speed) * size;
            let (life, width, gravity) = (self.random.range(0.2, 0.5), width * size, 7.0 * size);
            self.particles.push(Particle { position: point, velocity, ground, life, width, gravity, color });
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        self.particles.retain_mut(|particle| {
            particle.velocity = particle.velocity * (-3.0 * seconds).exp() - Vec3::Y * particle.gravity * seconds;
            particle.position += (particle.velocity + particle.ground) * seconds;
            particle.life -= seconds;
            particle.life > 0.0
        });
    }

    /// `ago` is how many seconds behind the last tick the deck is drawn.
    pub fn draw(&self, ago: f32, glow: &mut Glow) {
        for &Particle { position, velocity, ground, life, width, color: [r, g, b, a], .. } in &self.particles {
            let position: Vec3 = position - ground * ago;
            let streak = (velocity * 0.04).clamp_length_min(2.0 * width);
            glow.tongue(position + streak, position, 1.4 * width, [r, g, b, a * (life * 6.0).min(1.0)]);
        }
    }
}

/// Tongues of flame over a disc of ground, `age` seconds into the fire, at a `strength` from 0 to 1.
pub fn draw_fire(centre: Vec3, radius: f32, age: f32, strength: f32, glow: &mut Glow) {
    let mut random = Random(1);
    for _ in 0..90 {
        let spot = Vec2::from_angle(random.range(0.0, TAU)) * random.range(0.0, 1.0).sqrt();
        let risen = (age * random.range(1.2, 2.2) + random.range(0.0, 1.0)).fract();
        let height = (1.1 - 0.7 * spot.length()) * strength * radius / FIRE_RADIUS;
        let foot = centre + vec3(spot.x, 0.0, spot.y) * radius * (1.0 - 0.25 * risen) + Vec3::Y * risen * height * 0.8;
        let color = [1.0, 0.65 * (1.0 - risen).powi(2) + 0.06, 0.02, 0.7 * strength * (1.0 - risen)];
        glow.tongue(foot, foot + Vec3::Y * 0.6 * height, 0.2 * radius * (1.0 - 0.7 * risen), color);
    }
}

/// Draws a trail as it was `ago` seconds before its newest point, so that it never runs ahead of an interpolated blade.
/// It is carried at the velocity `ground`.
pub fn draw_trail(trail: &Trail, ago: f32, ground: Vec3, glow: &mut Glow) {
    let back: Vec3 = ground * ago;
    for (old, new) in trail.points().zip(trail.points().skip(1)) {
        if new.joined && new.age >= ago - 1e-4 {
            let shade = |age: f32, strength: f32| {
                [0.9, 0.95, 1.0, strength * (1.0 - (age - ago) / TRAIL_LIFE).clamp(0.0, 1.0).powi(2)]
            };
            glow.quad([
                (old.base - back, shade(old.age, 0.0)),
                (old.tip - back, shade(old.age, 0.6)),
                (new.tip - back, shade(new.age, 0.6)),
                (new.base - back, shade(new.age, 0.0)),
            ]);
        }
    }
}
