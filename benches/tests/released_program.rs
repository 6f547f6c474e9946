//! A program that joins the crates by hand, as the first release's tutorial did. It must go on compiling and running unchanged.
#![allow(unused_must_use, reason = "the release let a status be dropped, and that is now a warning")]

use sinew_anim_graph::def::{self, Montage, Slot};
use sinew_anim_graph::{Assets, Graph, GraphDef, GraphState, MontageId, Scratch};
use sinew_combat::{
    Action, Cancel, Combat, Contact, FighterDef, FighterId, Input, Move, MoveSet, Outcome, Rules, Source,
};
use sinew_ik::{Guard, GuardState, Target, TwoBone};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_ragdoll::{Ragdoll, RagdollDef};
use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{Clip, ModelPose, Pose, Side, Skeleton, Socket, Transform, mannequin};
use sinew_traces::{
    GuardVolume, Hits, Hurt, Motion, Placement, RapierLevel, Scene, Section, Shape, Struck, Tracer, Weapon,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const DT: f32 = 1.0 / 60.0;

struct Kind {
    skeleton: Skeleton,
    graph: Graph,
    cut: MontageId,
    grip: Socket,
    strap: Socket,
    sword: Weapon,
    guard: Guard,
    body: RagdollDef,
    rules: FighterDef,
}

impl Kind {
    fn new() -> Result<Self> {
        // With a file of your own, this is `Model::load`, and its clips replace the two below.
        let (model, humanoid) = (mannequin::model(), mannequin::humanoid());
        let skeleton = model.skeleton.clone();
        let (grip, strap) = (skeleton.socket("grip_r")?.clone(), skeleton.socket("shield_l")?.clone());

        // A pose with the left arm down, and the sword held out level at `yaw` radians from straight ahead.
        let (left, right) =
            (TwoBone::arm(&skeleton, &humanoid, Side::Left)?, TwoBone::arm(&skeleton, &humanoid, Side::Right)?);
        let hold = |yaw: f32, pose: &mut Pose| {
            let turn = Quat::from_rotation_y(yaw);
            let level = Quat::from_rotation_arc(Vec3::Y, Vec3::Z);
            let hand =
                Transform::new(vec3(-0.15, 1.45, 0.0) + turn * Vec3::Z * 0.5, turn * level) * grip.offset.inverse();
            right.solve(pose, Target::at(hand.translation).rotation(hand.rotation));
            left.solve(pose, Target::at(vec3(0.3, 0.9, 0.0)));
        };
        let swing = |time: f32| -1.8 + 2.4 * ((time - 0.5) / 0.15).clamp(0.0, 1.0);
        let idle = Clip::builder(&skeleton, "idle", 1.0).poses(1.0, |_, pose| hold(-1.8, pose)).build()?;
        let cut = Clip::builder(&skeleton, "cut", 1.0).poses(120.0, |time, pose| hold(swing(time), pose)).build()?;
        let def = GraphDef::new(Slot::new("body", def::Clip::new("idle"))).montage(Montage::new("cut", "body"));
        let graph = Graph::new(&def, &Assets::new(&skeleton).with_clips([idle, cut]))?;

        // The move's wind-up, active phase and recovery match the clip.
        let moves = MoveSet::builder()
            .moves([Move::strike("cut", Action::Light, [0.5, 0.15, 0.35])])
            .cancels([Cancel::new("idle", "cut")])
            .build()?;
        Ok(Self {
            cut: graph.montage("cut")?,
            graph,
            sword: Weapon::new([Section::capsule("edge", Vec3::Y * 0.1, Vec3::Y * 0.9, 0.015)])?,
            guard: Guard::shield(&skeleton, &humanoid, strap.joint, strap.offset, 0.3)?,
            body: RagdollDef::from_model(&model, 75.0)?,
            rules: FighterDef::new(moves),
            skeleton,
            grip,
            strap,
        })
    }
}

#[derive(Clone)]
struct Fighter {
    id: FighterId,
    root: Transform,
    graph: GraphState,
    guard: GuardState,
    tracer: Tracer,
    ragdoll: Ragdoll,
    /// The animation with IK, which the ragdoll follows.
    pose: Pose,
}

impl Fighter {
    fn new(kind: &Kind, team: u32, root: Transform, combat: &mut Combat, world: &mut PhysicsWorld) -> Result<Self> {
        let (id, graph) = (combat.add(&kind.rules, team)?, GraphState::new(&kind.graph));
        let mut pose = Pose::new(&kind.skeleton);
        kind.graph.pose(&graph, &mut Scratch::default(), &mut pose);
        let ragdoll = kind.body.spawn(world, id.0, root, &pose)?;
        Ok(Self { id, root, graph, guard: GuardState::default(), tracer: Tracer::new(id.0), ragdoll, pose })
    }

    /// The sword in world space, `time` seconds after the start of this tick. The graph can look ahead, too.
    fn sword_at(&self, kind: &Kind, time: f32) -> Placement {
        let hand = Transform::from_affine(kind.graph.joint_at(&self.graph, kind.grip.joint, time));
        let sword = self.root * hand * kind.grip.offset;
        Placement::new(sword.translation, sword.rotation)
    }
}

fn main() -> Result<()> {
    let kind = Kind::new()?;
    let (mut world, mut combat) = (PhysicsWorld::new(), Combat::new(Rules::default())?);
    world.insert_collider(ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vec3::NEG_Y), None);
    let opposite = Transform::new(Vec3::Z * 1.2, Quat::from_rotation_y(std::f32::consts::PI));
    let mut fighters = [
        Fighter::new(&kind, 0, Transform::IDENTITY, &mut combat, &mut world)?,
        Fighter::new(&kind, 1, opposite, &mut combat, &mut world)?,
    ];
    let (mut scratch, mut scene, mut hits) = (Scratch::default(), Scene::default(), Hits::new());
    let (mut model, mut outcomes) = (ModelPose::new(&kind.skeleton), Vec::new());

    for tick in 0..300 {
        // 1. The rules turn input into moves.
        let (press, guarding) = ((tick == 30 || tick == 180).then_some(Action::Light), tick < 120);
        combat.set_input(fighters[0].id, Input::new(press, false));
        combat.set_input(fighters[1].id, Input::new(None, guarding));
        combat.advance(DT);

        // 2. The graph plays the move at the time that the rules give.
        for fighter in &mut fighters {
            let rules = &combat[fighter.id];
            match rules.move_id() {
                Some(_) => kind.graph.drive(&mut fighter.graph, kind.cut, rules.clock()),
                None => kind.graph.stop(&mut fighter.graph, kind.graph.slot_of(kind.cut)),
            };
            kind.graph.update(&mut fighter.graph, DT);
            kind.graph.pose(&fighter.graph, &mut scratch, &mut fighter.pose);
        }

        // 3. The defender looks along the coming swing, and IK sends the shield to where it will arrive.
        let [attacker, defender] = &mut fighters;
        let reach = GuardVolume::sphere(defender.root.transform_point(Vec3::Y * 1.35), 0.55);
        let threat = match combat[attacker.id].coming_window().filter(|_| guarding) {
            Some(window) => reach.predict_swing(&kind.sword, |time| attacker.sword_at(&kind, DT + time), window)?,
            None => None,
        };
        let threat =
            threat.map(|seen| sinew_ik::Threat::new(seen.point, seen.velocity).transformed(defender.root.inverse()));
        kind.guard.update(&mut defender.guard, &mut defender.pose, threat, DT);

        // 4. Bodies and shields go into the scene as they are shown, and each sword is swept along its arc.
        scene.begin(DT);
        for fighter in &fighters {
            for (hurt, at) in fighter.ragdoll.hurt_shapes().map(|shape| shape.to_traces()) {
                scene.add(hurt, Motion::still(at));
            }
            model.update(&kind.skeleton, fighter.ragdoll.pose());
            let shield = fighter.ragdoll.root() * model.socket(&kind.strap);
            let at = Placement::new(shield.translation, shield.rotation);
            scene.add(Hurt::shield(fighter.id.0, 0, Shape::disc(0.3, 0.04)), Motion::still(at));
        }
        for fighter in &mut fighters {
            let mut tracer = fighter.tracer.clone();
            tracer.set_window(combat[fighter.id].swing(), combat[fighter.id].window());
            tracer.sweep(
                &kind.sword,
                |time| fighter.sword_at(&kind, time),
                &scene,
                &RapierLevel::fixed(&world),
                &mut hits,
            );
            fighter.tracer = tracer;
            for hit in &hits {
                let (struck, body) = match hit.struck {
                    Struck::Body { owner, part } => {
                        (sinew_combat::Struck::Body(FighterId(owner), sinew_combat::BodyPart::Torso), part)
                    }
                    Struck::Shield { owner, .. } => (sinew_combat::Struck::Shield(FighterId(owner)), 0),
                    _ => (sinew_combat::Struck::World, 0),
                };
                let contact =
                    Contact::new(Source::Weapon(fighter.id, sinew_combat::Section::Edge), struck, hit.velocity);
                combat.report(contact.at(hit.time, hit.point, hit.normal).user_data(body.into()));
            }
        }

        // 5. The rules say what each contact meant, and a hit pushes the body that was struck.
        for blow in combat.resolve() {
            println!("tick {tick}: {:?}, {:.0} damage", blow.outcome, blow.damage);
            outcomes.push(blow.outcome);
            if let sinew_combat::Struck::Body(victim, _) = blow.contact.struck {
                let body = blow.contact.user_data as usize;
                fighters[victim.index()].ragdoll.hit(body, blow.contact.point, blow.impulse);
            }
        }
        while combat.poll_event().is_some() {} // These are for effects, sound and the HUD.

        // 6. Physics follows the pose, as far as the blows let it.
        for fighter in &mut fighters {
            fighter.root.translation += fighter.ragdoll.take_root_motion();
            fighter.ragdoll.drive(&mut world, fighter.root, &fighter.pose);
        }
        world.step();
        for fighter in &mut fighters {
            fighter.ragdoll.update(&world);
            combat.set_down(fighter.id, fighter.ragdoll.state().is_down());
        }
    }

    assert_eq!(outcomes, [Outcome::Block, Outcome::Hit]);
    assert!(combat[fighters[1].id].health() < 100.0);
    Ok(())
}

#[test]
fn it_still_runs() {
    main().unwrap();
}
