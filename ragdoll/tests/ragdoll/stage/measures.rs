//! The trials behind the accuracy figures, which the tests and the benchmarks share.

use sinew_ragdoll::world::BodyKind;

use super::*;

/// A limp body in a random attitude, with its pelvis 2 m above the floor.
pub fn drop(seed: u32) -> Stage {
    let mut dice = Dice::new(seed);
    let rotation = dice.rotation();
    let root = Transform::new(Vec3::Y * 2.0 - rotation * STANDING.pelvis, rotation);
    let mut stage = Stage::of(&DEF, floor(), root, running(dice.between(0.0, 1.0), dice.between(0.0, 1.0)));
    stage.launch(dice.vector(1.0).with_y(0.0), dice.vector(2.0));
    stage.ragdoll.kill();
    stage
}

/// A limp body thrown at `speed` toward a wall that is 10 cm thick and `distance` metres away along +Z.
/// Returns whether any body ends up beyond the wall's middle.
pub fn crosses_wall(seed: u32, speed: f32, distance: f32) -> bool {
    let mut dice = Dice::new(seed);
    let mut world = floor();
    let root = Transform::new(Vec3::Y * 0.5, Quat::from_rotation_y(dice.between(0.0, TAU)));
    add_block(&mut world, vec3(0.0, 10.0, distance + 0.05), vec3(30.0, 10.0, 0.05));
    let mut stage = Stage::of(&DEF, world, root, STANDING.pose());
    stage.ragdoll.kill();
    stage.run(2.0 * DT);
    stage.launch((Vec3::Z + dice.vector(0.15)).normalize() * speed, dice.vector(3.0));
    stage.run(1.0);
    stage.ragdoll.bodies().iter().any(|body| body.world_center().z > distance + 0.05)
}

/// A limp body that hangs by its left hand from a grip which goes round a circle of 3 m at `speed`.
/// Returns the widest gap at shoulder, elbow or wrist once under way, m.
pub fn hanging_gap(speed: f32) -> f32 {
    let mut stage =
        Stage::of(&DEF, PhysicsWorld::new(), Transform::IDENTITY, Angles { shoulders: [3.0, 0.0], ..STANDING }.pose());
    let (hand, start) = (body(BodyPart::Hand(Side::Left)), stage.center(BodyPart::Hand(Side::Left)));
    let grip = stage.world.insert_body(RigidBodyBuilder::kinematic_position_based().translation(start));
    stage.ragdoll.grab(&mut stage.world, hand, grip, start).unwrap();
    let arm = [hand - 2, hand - 1, hand];
    let parent = |i: usize| DEF.map().parents()[i].unwrap();
    let anchors = arm
        .map(|i| stage.ragdoll.bodies()[parent(i)].placement.inverse() * stage.ragdoll.bodies()[i].placement.position);
    stage.ragdoll.kill();
    let (mut angle, mut widest) = (0.0, 0.0f32);
    for tick in 0..480 {
        angle += speed * (tick as f32 * DT).min(1.0) * DT / 3.0;
        stage.world.bodies[grip]
            .set_next_kinematic_translation(start + (Quat::from_rotation_y(angle) * Vec3::X - Vec3::X) * 3.0);
        stage.tick();
        let bodies = stage.ragdoll.bodies();
        for (i, anchor) in arm.into_iter().zip(anchors).filter(|_| tick >= 60) {
            widest = widest.max((bodies[parent(i)].placement * anchor).distance(bodies[i].placement.position));
        }
    }
    widest
}

/// Knocks the mannequin into a random heap, in a random place, and has it get up. Says how that failed, if it did.
pub fn get_up_failure(seed: u32) -> Option<&'static str> {
    let mut dice = Dice::new(seed);
    let root = Transform::new(Vec3::Y * dice.between(0.0, 1.0), Quat::from_rotation_y(dice.between(0.0, TAU)));
    let mut stage = Stage::of(&DEF, floor(), root, running(dice.between(0.0, 1.0), dice.between(0.0, 1.0)));
    stage.ragdoll.knock_down();
    stage.launch(dice.heading() * dice.between(1.0, 5.0), dice.vector(5.0));
    if seed.is_multiple_of(2) {
        stage.hit(BodyPart::Chest, dice.heading() * 600.0);
    }
    if stage.run_until(10.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).is_none() {
        return Some("never came to rest");
    }
    stage.gets_up = true;
    if stage.run_until(4.0, |stage| stage.top_speed() > 5.0).is_some() {
        return Some("a body went over 5 m/s");
    }
    if stage.ragdoll.state() != State::Upright || stage.center(BodyPart::Head).y < 1.5 {
        return Some("not standing");
    }
    (stage.error() > 0.02).then_some("a limb is caught")
}

/// Shoves the mannequin over, limp or protecting itself. Returns the fastest that its head meets the floor, m/s; 0 if
/// it never does.
pub fn head_impact(seed: u32, limp: bool) -> f32 {
    let mut dice = Dice::new(seed);
    let mut stage = Stage::new();
    stage.hit(BodyPart::Chest, dice.heading() * dice.between(60.0, 200.0));
    if limp {
        stage.ragdoll.kill()
    } else {
        stage.ragdoll.knock_down()
    }
    let head = body(BodyPart::Head);
    // Contacts are seen a step ahead and brake the head over two steps, so the speed is the greater of the last two.
    let (mut speeds, mut fastest) = ([0.0f32; 2], 0.0f32);
    for _ in 0..240 {
        speeds = [-stage.ragdoll.bodies()[head].linear_velocity.y, speeds[0]];
        stage.tick();
        stage.ragdoll.contacts(&stage.world, |contact| {
            if contact.body == head && contact.kind == BodyKind::Level {
                fastest = fastest.max(speeds[0]).max(speeds[1]);
            }
        });
    }
    fastest
}

/// The farthest that a joint moves in `seconds` of standing, m.
pub fn idle_drift(seconds: f32) -> f32 {
    let mut stage = Stage::new();
    let (start, mut worst) = (stage.shown(), 0.0f32);
    stage.run_until(seconds, |stage| {
        worst = worst.max(farthest(&stage.shown(), &start));
        false
    });
    worst
}

/// The worst joint's error over a second at 7 m/s and the second after it, with instant start and stop, m.
/// The legs take 0.15 s to get into their stride and out of it, as a blend would have them.
pub fn run_error() -> f32 {
    let mut stage = Stage::new();
    let error = |tick: u32| {
        let time = tick as f32 * DT;
        stage.root.translation.z = 7.0 * time.min(1.0);
        stage.pose = running(time, (time.min(1.15 - time) / 0.15).clamp(0.0, 1.0));
        stage.tick();
        stage.error()
    };
    (1..=120).map(error).fold(0.0, f32::max)
}

/// The worst error at the tip of the sword, through 150° in 0.25 s and the half second after, m.
pub fn swing_error() -> f32 {
    let mut stage = Stage::of(&DEF, floor(), Transform::IDENTITY, swinging(0.0));
    stage.draw_sword();
    let grip = MODEL.skeleton.socket("grip_r").unwrap();
    let tip = |pose: &Pose| (pose.model_transform(&MODEL.skeleton, grip.joint) * grip.offset).transform_point(Vec3::Y);
    let error = |tick: u32| {
        stage.pose = swinging(tick as f32 * DT / 0.25);
        stage.tick();
        tip(stage.ragdoll.pose()).distance(tip(&stage.pose))
    };
    (0..45).map(error).fold(0.0, f32::max)
}

/// The hardest `hit` on the chest that leaves the mannequin upright, to within a hundredth, N·s.
pub fn hardest_upright_hit() -> f32 {
    let stays_upright = |impulse: &f32| {
        let mut stage = Stage::new();
        stage.hit(BodyPart::Chest, Vec3::NEG_Z * *impulse);
        stage.run(1.0);
        stage.states().is_empty()
    };
    let (mut weak, mut hard) = (0.0, 400.0);
    while hard - weak > 0.01 * hard {
        let middle = 0.5 * (weak + hard);
        *(if stays_upright(&middle) { &mut weak } else { &mut hard }) = middle;
    }
    weak
}

/// After `impulse` N·s on the chest: how far the chest moved (m), and when every joint was back within 1 cm for good (s).
pub fn recovery(impulse: f32) -> (f32, f32) {
    let mut stage = Stage::new();
    let start = stage.center(BodyPart::Chest);
    stage.ragdoll.flinch(body(BodyPart::Chest), start, Vec3::NEG_Z * impulse);
    let (mut moved, mut back) = (0.0f32, 0.0);
    for tick in 1..=120 {
        stage.tick();
        moved = moved.max(stage.center(BodyPart::Chest).distance(start));
        back = if stage.error() > 0.01 { (tick + 1) as f32 * DT } else { back };
    }
    (moved, back)
}

/// Walks the root 1 m into a wall and leaves it there. Returns the mean, over the third second after that, of the
/// fastest joint's speed, m/s.
pub fn wall_jitter() -> f32 {
    let mut world = floor();
    add_block(&mut world, vec3(0.0, 2.0, 2.5), vec3(5.0, 2.0, 2.0));
    let mut stage = Stage::of(&DEF, world, Transform::IDENTITY, STANDING.pose());
    // It would slip into the wall, and this is about pins that stay blocked.
    stage.tune(|settings| (settings.thresholds.caught, settings.thresholds.collapse) = (f32::INFINITY, f32::INFINITY));
    for _ in 0..60 {
        stage.root.translation.z += 1.5 * DT;
        stage.tick();
    }
    stage.run(2.0);
    let speed = |_| {
        let before = stage.shown();
        stage.tick();
        farthest(&before, &stage.shown()) / DT
    };
    (0..60).map(speed).sum::<f32>() / 60.0
}
