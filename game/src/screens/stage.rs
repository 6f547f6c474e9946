//! Draws a game between two ticks: its level, fighters, trails and bursts.

use crate::gear::BLADE;
use crate::sim::Fighter;
use crate::sim::missiles::{FIRE_LIFE, FIRE_RADIUS};
use crate::view::{Bursts, Color, FigureLook, Finish, Mesh, Scene, TRAIL_LIFE, draw_fire, draw_trail};
use crate::{Arms, Game, TICK};
use sinew_combat::{Event, MoveKind, Phase};
use sinew_rig::glam::{Affine3A, Mat4, Vec3};
use sinew_rig::{ModelPose, Pose, Role, Socket, Transform};
use sinew_traces::{Motion, Placement, Trail};
use std::sync::Arc;

/// One fighter as it was shown at the end of the last two ticks.
struct Shown {
    roots: [Transform; 2],
    poses: [Pose; 2],
    sword: Placement,
    trail: Trail,
}

/// The colour of a fighter's shell and shield.
pub fn paint(fighter: &Fighter) -> Color {
    Vec3::from(fighter.kind.traits.color).extend(1.0).into()
}

pub struct Stage {
    level: Arc<Mesh>,
    pub look: FigureLook,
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
            self.bursts.show(event);
            let Event::Blow(blow) = event else { continue };
            // Hit-stop then lingers on the contact, and not on the way to it.
            if blow.stopped_at.is_some() {
                let both = [blow.contact.source.fighter(), blow.contact.struck.fighter()];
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
        for (shown, fighter) in self.fighters.iter().zip(&game.fighters) {
            let character = &fighter.kind.character;
            let (mut pose, mut model) = (shown.poses[0].clone(), ModelPose::new(&character.model.skeleton));
            pose.mix(&shown.poses[1], between);
            model.update(&character.model.skeleton, &pose);
            let root = shown.roots[0].lerp(shown.roots[1], between).to_mat4();
            self.look.draw(scene, root, &model, paint(fighter));
            self.draw_gear(scene, fighter, &game.combat[fighter.id], root, &model);
            draw_trail(&shown.trail, (1.0 - between) * TICK, &mut scene.glow);
        }
        for missile in &game.missiles.loosed {
            let behind = if missile.flight.is_flying() { (1.0 - between) * TICK } else { 0.0 };
            let point = missile.flight.position() - missile.flight.velocity() * behind;
            if missile.is_grenade {
                self.look.gear.grenade(scene, point);
            } else {
                self.look.gear.arrow(scene, point - missile.heading * 0.7, missile.heading);
            }
        }
        for fire in &game.missiles.fires {
            let strength = (fire.age * 6.0).min(FIRE_LIFE - fire.age).min(1.0);
            draw_fire(fire.centre, FIRE_RADIUS, fire.age + between * TICK, strength, &mut scene.glow);
        }
        self.bursts.draw(&mut scene.glow);
    }

    /// All that it carries, each thing in the socket where the graph has it.
    fn draw_gear(
        &self,
        scene: &mut Scene,
        fighter: &Fighter,
        rules: &sinew_combat::Fighter,
        root: Mat4,
        model: &ModelPose,
    ) {
        let (kind, gear) = (&fighter.kind, &self.look.gear);
        let carries = |arms| kind.traits.arms.contains(&arms);
        let place = |socket: &Socket| root * model.matrix(socket.joint) * socket.offset.to_mat4();
        let [shield, sword, bow, _] =
            kind.handles.items.map(|item| kind.graph.item_socket(&fighter.graph, item).map_or(root, place));
        let grip = kind.character.grips.sword;
        let hand = (root * model.matrix(grip.joint)).transform_point3(grip.offset.translation);
        if carries(Arms::SwordAndShield) {
            gear.shield(scene, shield, paint(fighter));
        }
        if carries(Arms::SwordAndShield) || carries(Arms::Sword) {
            gear.sword(scene, sword);
        }
        if carries(Arms::Bow) {
            gear.bow(scene, bow, kind.graph.is_open(&fighter.graph, "drawn").then_some(hand));
            let [pelvis, hip] = [Role::Hips, Role::RightUpperLeg].map(|role| kind.character.humanoid.joint(role));
            let turn = model.rotation(pelvis) * kind.graph.skeleton().rest_model().rotation(pelvis).conjugate();
            gear.quiver(scene, root * Mat4::from_rotation_translation(turn, model.position(hip)));
            if fighter.holds(2) && fighter.holds(3) {
                gear.arrow(scene, hand, (bow.w_axis.truncate() - hand).normalize_or(Vec3::Y));
            }
        }
        if fighter.arms == Arms::Grenades && rules.phase() == Phase::WindUp && rules.clock() > 0.18 {
            gear.grenade(scene, hand);
        }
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
