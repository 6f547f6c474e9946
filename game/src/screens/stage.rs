//! Draws a game between two ticks: its level, fighters, trails and bursts.

use crate::gear::BLADE;
use crate::view::{Bursts, FigureLook, Finish, Mesh, Scene, TEAM_COLORS, TRAIL_LIFE, draw_trail};
use crate::{Game, TICK};
use sinew_combat::{Event, MoveKind, Phase};
use sinew_rig::glam::{Affine3A, Mat4, Vec3};
use sinew_rig::{ModelPose, Pose, Transform};
use sinew_traces::{Motion, Placement, Trail};
use std::sync::Arc;

/// One fighter as it was shown at the end of the last two ticks.
struct Shown {
    roots: [Transform; 2],
    poses: [Pose; 2],
    sword: Placement,
    trail: Trail,
}

pub struct Stage {
    level: Arc<Mesh>,
    look: FigureLook,
    fighters: Vec<Shown>,
    pub bursts: Bursts,
}

impl Stage {
    pub fn new(game: &Game) -> Self {
        let level = game.level.blocks.iter().fold(Mesh::default(), |mesh, block| {
            mesh.with(Mesh::cuboid(block.half_size), Affine3A::from(block.place), block.color.extend(1.0).into())
        });
        let look = FigureLook::new(&game.fighters[0].kind.character.model);
        let mut stage = Self { level: Arc::new(level), look, fighters: Vec::new(), bursts: Bursts::new() };
        stage.note(game);
        stage
    }

    /// Takes in the tick that the game has just played.
    pub fn note(&mut self, game: &Game) {
        for (index, fighter) in game.fighters.iter().enumerate() {
            let (root, pose) = (fighter.ragdoll.root(), fighter.ragdoll.pose());
            let sword = Placement::from(fighter.gear[0][1].to_affine());
            if index == self.fighters.len() {
                let trail = Trail::new(Vec3::Y * (BLADE.start + 0.15), Vec3::Y * BLADE.end, TRAIL_LIFE + TICK);
                self.fighters.push(Shown { roots: [root; 2], poses: [pose.clone(), pose.clone()], sword, trail });
            }
            let shown = &mut self.fighters[index];
            shown.poses.swap(0, 1);
            shown.poses[1].clone_from(pose);
            shown.roots = [shown.roots[1], root];
            let rules = &game.combat[fighter.id];
            let stopped = rules.phase() == Phase::Recoil && rules.stun_progress() == Some(0.0);
            let cutting = rules.phase() == Phase::Active
                && rules.current_move().is_some_and(|own| own.kind() == MoveKind::Strike);
            let arc = Motion::arc(std::mem::replace(&mut shown.sword, sword), sword);
            _ = if cutting || stopped {
                shown.trail.record(TICK, |time| arc.at(time / TICK))
            } else {
                shown.trail.fade(TICK)
            };
            // A root that was moved under a fallen body, or to a spawn, did not travel there.
            let turned = shown.roots[0].rotation.angle_between(root.rotation) > 0.3;
            if turned || shown.roots[0].translation.distance(root.translation) > 0.5 {
                shown.hold();
            }
        }
        for event in game.events() {
            let Event::Blow(blow) = event else { continue };
            self.bursts.blow(blow);
            // Hit-stop then lingers on the contact, and not on the way to it.
            if blow.stopped_at.is_some() {
                let both = [blow.contact.source.fighter(), blow.contact.target.fighter()];
                both.into_iter().flatten().for_each(|id| self.fighters[id.index()].hold());
            }
        }
    }

    /// A fighter's place on the ground, `between` of the way through the last tick.
    pub fn position(&self, fighter: usize, between: f32) -> Vec3 {
        let [before, now] = self.fighters[fighter].roots;
        before.translation.lerp(now.translation, between)
    }

    pub fn draw(&self, game: &Game, scene: &mut Scene, between: f32) {
        scene.add(&self.level, Mat4::IDENTITY, [1.0; 4], Finish::Stone);
        for (index, (shown, fighter)) in self.fighters.iter().zip(&game.fighters).enumerate() {
            let character = &fighter.kind.character;
            let (mut pose, mut model) = (shown.poses[0].clone(), ModelPose::new(&character.model.skeleton));
            pose.mix(&shown.poses[1], between);
            model.update(&character.model.skeleton, &pose);
            let root = shown.roots[0].lerp(shown.roots[1], between).to_mat4();
            self.look.draw_armed(scene, root, &model, &character.grips, TEAM_COLORS[index % TEAM_COLORS.len()]);
            draw_trail(&shown.trail, (1.0 - between) * TICK, &mut scene.glow);
        }
        self.bursts.draw(&mut scene.glow);
    }
}

impl Shown {
    /// Shows the latest tick throughout, with no blend from the one before.
    fn hold(&mut self) {
        let [before, now] = &mut self.poses;
        before.clone_from(now);
        self.roots[0] = self.roots[1];
    }
}
