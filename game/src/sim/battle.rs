//! A battle: any number of bots in two teams on open ground, with physics only on those who are struck or down.

use super::crowd::Crowd;
use super::level::Block;
use super::{Game, Kind, Level, Random};
use crate::{Character, Error};
use sinew_rig::Transform;
use sinew_rig::glam::{Quat, Vec3, vec3};
use std::f32::consts::PI;
use std::sync::Arc;

/// The side of the square in which each pair starts, in metres.
const CELL: f32 = 6.0;
/// The side of each slab of ground, in metres. A character controller loses precision on a very large box.
const SLAB: f32 = 18.0;

impl Game {
    /// The most fighters in a [`battle`](Self::battle).
    pub const MAX_FIGHTERS: usize = 20_000;

    /// A battle of `fighters` bots with sword and shield that never ends: whoever is killed gets up again.
    ///
    /// Large battles are spread over rayon's threads. The state is the same on any number of them.
    /// Fighters far from its [focus](Self::set_focus), at first the middle, are posed less often.
    pub fn battle(character: &Arc<Character>, fighters: usize, seed: u64) -> Result<Self, Error> {
        if !(2..=Self::MAX_FIGHTERS).contains(&fighters) {
            return Err(format!("a battle has 2 to {} fighters, not {fighters}", Self::MAX_FIGHTERS).into());
        }
        let columns = (fighters as f32 / 2.0).sqrt().ceil();
        let half = columns * CELL / 2.0;
        let slabs = (half / SLAB).ceil() as i32 + 1;
        let slab = |x: i32, z: i32| Block {
            place: Transform::from_translation(vec3(x as f32 * SLAB, -0.5, z as f32 * SLAB)),
            half_size: vec3(SLAB, 1.0, SLAB) / 2.0,
            color: vec3(0.2, 0.18, 0.15),
        };
        let blocks = (-slabs..=slabs).flat_map(|x| (-slabs..=slabs).map(move |z| slab(x, z))).collect();
        let level = Level { spawns: Vec::new(), open_radius: 1.5 * half + 2.0, blocks };

        let mut game = Self::new(level.into(), Self::sword_rules())?;
        let side = (2 * slabs + 1) as f32 * SLAB;
        game.crowd = Some(Crowd::new(Block { half_size: vec3(side, 1.0, side) / 2.0, ..slab(0, 0) }));
        let kinds = [Kind::new(character, "soldier")?, Kind::new(character, "knight")?];
        let mut random = Random(seed);
        for index in 0..fighters {
            let (pair, team) = ((index / 2) as f32, index % 2);
            let cell = vec3(pair % columns + 0.5, 0.0, (pair / columns).floor() + 0.5) * CELL - vec3(half, 0.0, half);
            let facing = Quat::from_rotation_y(PI * team as f32);
            let back = random.range(1.0, 2.4);
            game.add(
                &kinds[team],
                team as u32,
                Transform::new(cell - facing * Vec3::Z * back, facing),
                Some(random.bits()),
            )?;
            let fighter = &mut game.fighters[index];
            let mut settings = *fighter.ragdoll.settings();
            settings.dormant_after = Some(0.2);
            fighter.ragdoll.set_settings(settings)?;
            fighter.undying = true;
        }
        Ok(game)
    }
}
