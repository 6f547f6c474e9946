//! A shield and a sword, each moved to meet a run of blows.

use super::*;
use crate::lab::blade::{BLADE, SHIELD_RADIUS, SHIELD_THICKNESS, attack, sword, sword_at};
use sinew_anim_graph::Play;
use sinew_ik::{Guard, GuardState};
use sinew_ragdoll::RagdollDef;
use sinew_rig::ModelPose;
use sinew_traces::{GuardVolume, Hits, Hurt, Motion, Placement, Scene, Shape, Threat, Tracer, Weapon};

const ATTACKS: [&str; 4] = ["slash", "backhand", "thrust", "heavy"];
/// Seconds between blows, and how far into that time each starts.
const PERIOD: f32 = 2.4;
const START: f32 = 2.13;

/// An attacker and a defender. All is worked out in the defender's model space.
struct Bout {
    place: Transform,
    attacker: Actor,
    root: Transform,
    tracer: Tracer,
    /// The attack's window, in its clip's seconds.
    window: [f32; 2],
    defender: Actor,
    guard: Guard,
    state: GuardState,
    threat: Option<Threat>,
    /// Where the last blow ended, and whether it was blocked.
    contact: Option<(Vec3, bool)>,
    /// Blows that landed, and that were blocked.
    tally: [u32; 2],
}

pub struct Guards {
    /// With the shield, and with the sword.
    bouts: [Bout; 2],
    sword: Weapon,
    body: RagdollDef,
    scene: Scene,
    hits: Hits,
    scratch: Scratch,
    clock: Clock,
    arm_speed: f32,
    blow_speed: f32,
    foresight: f32,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Guards::new(setup)?))
}

impl Guards {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let rig: &Arc<Rig> = setup.rig()?;
        let Rig { model, humanoid, grips, .. } = &**rig;
        let mut attacker = Actor::new(rig, "ready_sword")?.painted(TEAM_COLORS[1]);
        attacker.has_sword = true;
        let bout = |place: Transform, stance: &str, guard: Guard| -> Result<Bout, Error> {
            let mut defender = Actor::new(rig, stance)?;
            (defender.has_sword, defender.has_shield) = (true, stance == "guard");
            Ok(Bout {
                root: Transform::new(Vec3::Z * 2.0, Quat::from_rotation_y(PI)),
                attacker: attacker.clone(),
                tracer: Tracer::new(1),
                window: [0.0; 2],
                state: GuardState::default(),
                threat: None,
                contact: None,
                tally: [0; 2],
                place,
                defender,
                guard,
            })
        };
        let shield = Guard::shield(&model.skeleton, humanoid, grips.shield.joint, grips.shield.offset, SHIELD_RADIUS)?;
        let blade = Guard::sword(&model.skeleton, humanoid, grips.sword.joint, grips.sword.offset, BLADE)?;
        let place = |x: f32, yaw: f32| Transform::new(Vec3::X * x, Quat::from_rotation_y(yaw));
        Ok(Self {
            bouts: [bout(place(-0.6, -1.8), "guard", shield)?, bout(place(0.6, 1.8), "parry", blade)?],
            sword: sword()?,
            body: RagdollDef::from_model(model, 75.0)?,
            scene: Scene::default(),
            hits: Hits::new(),
            scratch: Scratch::default(),
            clock: Clock::default(),
            arm_speed: 4.0,
            blow_speed: 1.0,
            foresight: 0.45,
        })
    }

    /// Walks the attacker to its distance, and starts each blow.
    fn attack(&mut self, index: usize) -> Result<(), Error> {
        let Bout { attacker, root, window, .. } = &mut self.bouts[index];
        let name = ATTACKS[self.clock.lap(PERIOD).0 % ATTACKS.len()];
        let (clip, cut) = attack(&attacker.rig, name)?;
        let tip = |step: u8| sword_at(&attacker.rig, clip, cut[0] + (cut[1] - cut[0]) * f32::from(step) / 8.0);
        let reach = (0..=8).map(|step| tip(step).transform_point(Vec3::Y * BLADE.end).z).fold(0.0, f32::max);
        if self.clock.strikes(PERIOD, START) {
            *window = cut;
            let _ = attacker
                .graph
                .play(&mut attacker.state, Play::new(attacker.graph.montage(name)?).speed(self.blow_speed));
        }
        attacker.step_toward(root, Vec3::Z * (reach - 0.05), &mut self.scratch)
    }

    /// Predicts the blow, moves the guard, and sweeps the blade against what is then in its way.
    fn defend(&mut self, index: usize) -> Result<(), Error> {
        let Bout { attacker, root, tracer, window, defender, guard, state, threat, .. } = &mut self.bouts[index];
        let (graph, grips) = (attacker.graph.clone(), attacker.rig.grips);
        let recoil = graph.montage("stagger")?;
        let playing = graph.playing(&attacker.state, graph.slot("body")?).filter(|playing| playing.montage != recoil);
        let coming = playing.map(|playing| window.map(|time| (time - playing.time) / self.blow_speed));
        let coming = coming.filter(|&[from, to]| from < self.foresight && to > 0.0);
        let blade = |ahead: f32| -> Placement {
            let root = *root * graph.root_motion_ahead(&attacker.state, ahead.max(0.0)).to_transform();
            (root * grips.sword.in_hand(graph.joint_at(&attacker.state, grips.sword.joint, TICK + ahead)))
                .to_affine()
                .into()
        };
        let reach = reach(defender);
        let seen = coming.and_then(|[from, to]| reach.predict_swing(&self.sword, blade, from.max(0.0)..to).ok()?);
        *threat = seen.filter(|seen| seen.time > 0.0).or(threat.filter(|_| coming.is_some()));

        let grip = [grips.shield, grips.sword][index];
        let before = defender.holding(Transform::IDENTITY, grip);
        defender.animate(Vec3::ZERO, &mut self.scratch);
        let mut settings = guard.settings();
        settings.speed = self.arm_speed;
        *guard = guard.clone().with_settings(settings)?;
        let meet = threat.map(|threat| sinew_ik::Threat::new(threat.point, threat.velocity).blade(threat.blade));
        let _ = guard.update(state, &mut defender.pose, meet, TICK);

        let (held, mut model) =
            (Motion::straight(before, defender.holding(Transform::IDENTITY, grip)), ModelPose::new(graph.skeleton()));
        let _ = model.update(graph.skeleton(), &defender.pose);
        let _ = self.scene.begin(TICK);
        for shape in self.body.hurt_shapes(0, Transform::IDENTITY, &model) {
            // An open hand's capsule would poke through what the fist holds.
            if !matches!(shape.part, sinew_ragdoll::BodyPart::Hand(_)) {
                let (hurt, place) = shape.to_traces();
                let _ = self.scene.add(hurt, Motion::still(place));
            }
        }
        if defender.has_shield {
            let _ = self.scene.add(Hurt::shield(0, 0, Shape::disc(SHIELD_RADIUS, SHIELD_THICKNESS)), held);
        } else {
            let _ = self.scene.add_blade(0, 1, &self.sword, |time| held.at(time / TICK));
        }
        let cutting = coming.is_some_and(|[from, _]| from < 0.0);
        let _ = tracer.set_window(self.clock.lap(PERIOD).0 as u32, cutting.then_some(0.0..TICK));
        let _ = tracer.sweep(&self.sword, |time| blade(time - TICK), &self.scene, &(), &mut self.hits);

        let bout = &mut self.bouts[index];
        if let Some(hit) = self.hits.first() {
            bout.contact = Some((hit.point, hit.struck.stops()));
            bout.tally[usize::from(hit.struck.stops())] += 1;
            let _ = graph.pose_at(&bout.attacker.state, hit.time, &mut self.scratch, &mut bout.attacker.pose);
            let _ = graph.play(&mut bout.attacker.state, Play::new(recoil).start_pose(&bout.attacker.pose));
        }
        bout.contact.take_if(|_| self.clock.strikes(PERIOD, 1.6));
        bout.attacker.show(bout.place * bout.root);
        bout.defender.show(bout.place);
        Ok(())
    }
}

/// The space that a defender can guard.
fn reach(defender: &Actor) -> GuardVolume {
    let shoulder = defender.rig.humanoid.joint(Role::LeftUpperArm);
    GuardVolume::sphere(Vec3::Y * 0.85 * defender.graph.skeleton().rest_model().position(shoulder).y, 0.55)
}

impl Station for Guards {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.5, 1.25, 0.0), PI, 0.25, 5.8)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("arm, m/s", &mut self.arm_speed, 0.2..=8.0),
            Knob::Slider("blow speed", &mut self.blow_speed, 0.7..=2.5),
            Knob::Slider("foresight, s", &mut self.foresight, 0.0..=0.6),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        (0..self.bouts.len()).try_for_each(|index| self.attack(index).and_then(|()| self.defend(index)))
    }

    fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        [summary.events.hit, summary.events.block] =
            [0, 1].map(|outcome| self.bouts.iter().map(|bout| u64::from(bout.tally[outcome])).sum());
        summary
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        for (bout, name) in self.bouts.iter().zip(["shield", "sword"]) {
            let [landed, blocked] = bout.tally;
            bout.attacker.draw(canvas, "");
            let (root, model) =
                bout.defender.draw(canvas, &format!("{name}\n{blocked} of {} blocked", landed + blocked));
            canvas.ragdoll(&self.body, root, &model);
            if let Some(threat) = bout.threat {
                let (at, way) =
                    (root.transform_point(threat.point), root.rotation * threat.velocity.normalize_or_zero());
                canvas.line(Overlay::Traces, at, at - way * 0.4, CYAN);
                canvas.outline(Overlay::Traces, Shape::sphere(at, 0.04), Placement::IDENTITY, CYAN);
            }
            if let Some((point, blocked)) = bout.contact {
                let mark = Shape::sphere(root.transform_point(point), 0.05);
                canvas.outline(Overlay::Traces, mark, Placement::IDENTITY, if blocked { GREEN } else { RED });
            }
        }
    }
}

#[test]
fn a_quick_guard_blocks_more_than_a_slow_late_one() {
    let blocks = |arm_speed, foresight| {
        let mut station = Guards { arm_speed, foresight, ..Guards::new(&Setup::plain()).unwrap() };
        Setup::run(&mut station, 9 * 144 - 10);
        station.bouts.map(|bout| bout.tally)
    };
    let (quick, late) = (blocks(4.0, 0.45), blocks(0.2, 0.0));
    assert!(quick.iter().all(|&[_, blocked]| blocked >= 6), "{quick:?}");
    assert!(late[0][1] + late[1][1] < quick[0][1] + quick[1][1] && late[0][0] + late[1][0] > 0, "{late:?} {quick:?}");
}
