//! Loose against stiff motors, under the same blows.

use super::*;
use crate::lab::dummy::Troupe;
use sinew_ragdoll::{BodyPart, Motor, Profile};
use sinew_rig::Side;

/// Seconds between blows.
const PERIOD: f32 = 1.4;
/// Where each blow lands, and the way that it travels.
const BLOWS: [(BodyPart, Vec3); 4] = [
    (BodyPart::Head, vec3(0.6, 0.0, -0.8)),
    (BodyPart::Forearm(Side::Left), vec3(0.0, 0.6, -0.8)),
    (BodyPart::Thigh(Side::Right), vec3(0.0, 0.0, -1.0)),
    (BodyPart::Chest, vec3(-0.8, 0.0, -0.6)),
];

pub struct Profiles {
    troupe: Troupe,
    clock: Clock,
    /// The profiles of the file, and the one that is worn.
    filed: Vec<Profile>,
    worn: usize,
    impulse: f32,
    stiff: f32,
    loose: f32,
    damping: f32,
    /// The furthest that each has been thrown from its animation by the last blow, in metres.
    thrown: [f32; 4],
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Profiles::new(setup)?))
}

impl Profiles {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let (troupe, clock) = (Troupe::row(&setup.character)?, Clock::default());
        let (model, humanoid) = (troupe.dummy(0).kind().model(), troupe.dummy(0).kind().humanoid());
        let mut file = include_str!("../../../data/lab/profiles.ron").to_owned();
        for role in [Role::Head, Role::Spine, Role::LeftUpperArm, Role::RightUpperArm] {
            let joint = ron::to_string(model.skeleton.name(humanoid.joint(role)))?;
            file = file.replace(&format!("(\"{}\",", role.name()), &format!("({joint},"));
        }
        Ok(Self {
            troupe,
            clock,
            filed: Profile::from_ron(&file)?,
            worn: 0,
            impulse: 70.0,
            stiff: 10.0,
            loose: 1.5,
            damping: 0.4,
            thrown: [0.0; 4],
        })
    }

    fn profiles(&self) -> [Profile; 4] {
        let (model, humanoid) = (self.troupe.dummy(0).kind().model(), self.troupe.dummy(0).kind().humanoid());
        let (stiff, loose) = (Motor::pins(self.stiff, 1.0), Motor::pins(self.loose, self.damping));
        [
            Profile::new("stiff", stiff),
            self.filed[self.worn].clone(),
            Profile::new("loose above the hips", stiff)
                .with_below(model.skeleton.name(humanoid.joint(Role::Spine)), loose),
            Profile::new("loose", loose),
        ]
    }
}

impl Station for Profiles {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.65, 1.0, 0.0), PI, 0.12, 5.6)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("blow, N·s", &mut self.impulse, 0.0..=150.0),
            Knob::Slider("stiff, Hz", &mut self.stiff, 4.0..=30.0),
            Knob::Slider("loose, Hz", &mut self.loose, 0.5..=4.0),
            Knob::Slider("loose damping", &mut self.damping, 0.1..=1.5),
            Knob::Choice("from the file", &mut self.worn, self.filed.iter().map(Profile::name).collect()),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        let (profiles, (part, way)) = (self.profiles(), BLOWS[self.clock.lap(PERIOD).0 % BLOWS.len()]);
        for (index, (profile, thrown)) in profiles.iter().zip(&mut self.thrown).enumerate() {
            let ((body, point), ragdoll) = (self.troupe.part(index, part), self.troupe.ragdoll_mut(index)?);
            let _ = ragdoll.set_motors(&ragdoll.def().motors(profile)?, 0.0);
            if self.clock.strikes(PERIOD, 0.0) {
                let _ = ragdoll.flinch(body, point, way * self.impulse);
                *thrown = 0.0;
                self.troupe.game.tally.totals.events.hit += 1;
            }
            let dummy = self.troupe.dummy(index);
            let off = |joint: JointId| {
                let animated: Transform = dummy.animated_pose().model_transform(&dummy.kind().model().skeleton, joint);
                dummy.model_pose().position(joint).distance(animated.translation)
            };
            *thrown = dummy.kind().humanoid().iter().map(|(_, joint)| off(joint)).fold(*thrown, f32::max);
        }
        self.troupe.tick();
        Ok(())
    }

    fn summary(&self) -> Summary {
        self.troupe.summary()
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        self.troupe.game.fight.fighters().map(|dummy| dummy.ragdoll()).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let profiles = self.profiles();
        self.troupe.draw(canvas, |index, _| {
            format!("{}\nthrown {:.0} cm", profiles[index].name(), self.thrown[index] * 100.0)
        });
        // A ball flies in along the next blow, and bounces back from the last.
        let (lap, time) = self.clock.lap(PERIOD);
        let time = time - (1.0 - canvas.between) * TICK;
        let (lap, gap) = if time < 0.3 { (lap, 1.5 * time.abs()) } else { (lap + 1, 7.0 * (PERIOD - time)) };
        let (part, way) = BLOWS[lap % BLOWS.len()];
        for index in self.troupe.indices().filter(|_| lap > 0 && gap < 1.5) {
            canvas.ball(self.troupe.part(index, part).1 - way * (gap + 0.17), 0.07, WHITE);
        }
    }
}

#[test]
fn the_same_blow_throws_a_loose_body_further() {
    for setup in Setup::both() {
        let mut station = Profiles::new(&setup).unwrap();
        for _ in 0..2 * BLOWS.len() {
            Setup::run(&mut station, 83);
            let [stiff, .., loose] = station.thrown;
            assert!(station.clock.lap(PERIOD).0 == 0 || loose > 1.3 * stiff, "{:?}", station.thrown);
            Setup::run(&mut station, 1);
        }
    }
}

#[test]
fn limp_arms_from_the_file_swing_further_than_stiff_ones() {
    for setup in Setup::both() {
        let mut station = Profiles::new(&setup).unwrap();
        station.worn = station.filed.iter().position(|profile| profile.name() == "limp arms").unwrap();
        // To just before the end of the blow on the forearm.
        Setup::run(&mut station, 2 * 84 - 1);
        assert!(station.thrown[1] > 1.5 * station.thrown[0], "{:?}", station.thrown);
    }
}
