//! The seam is whole: a world that has nothing of rapier's can carry a ragdoll's behaviour.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::host::{ColliderId, ColliderState, Filter, Piece, Shape};
use sinew_ragdoll::physanim::Body;
use sinew_ragdoll::world::{Activity, BodyContact, BodySet, BodyStep, Grip, NearbyBody};
use sinew_ragdoll::{Error, Event, Host, Item, ItemId, Placement, RagdollDef, State, Status, World};
use sinew_rig::Transform;

use crate::stage::{self, DEF, DT, STANDING, Stage};

/// A floor, and bodies that are wherever their targets are.
#[derive(Default)]
struct Puppets(Vec<Vec<Placement>>);

impl Host for Puppets {
    fn gravity(&self) -> Vec3 {
        Vec3::NEG_Y * 9.81
    }

    fn time_step(&self) -> f32 {
        DT
    }

    fn shapes(&self, _: Vec3, _: Vec3, _: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        report(Piece::new(ColliderId(7), Placement::IDENTITY, Shape::HalfSpace(Vec3::Y)));
    }

    fn collider(&self, _: ColliderId) -> Option<ColliderState> {
        Some(ColliderState::fixed(Placement::IDENTITY))
    }
}

impl World for Puppets {
    fn insert_bodies(&mut self, _: &RagdollDef, placements: &[Placement]) -> Result<BodySet, Error> {
        self.0.push(placements.to_vec());
        Ok(BodySet::new(self.0.len() as u64 - 1))
    }

    fn bodies_exist(&self, set: &BodySet) -> bool {
        set.key().is_some()
    }

    fn read_bodies(&self, set: &mut BodySet, bodies: &mut [Body]) -> Status {
        let Some(key) = set.key() else { return Status::LostBody };
        bodies.iter_mut().zip(&self.0[key as usize]).for_each(|(body, placement)| body.placement = *placement);
        Status::Ok
    }

    fn drive_bodies(&mut self, set: &mut BodySet, step: BodyStep<'_>) -> Status {
        let Some(key) = set.key() else { return Status::LostBody };
        self.0[key as usize].copy_from_slice(step.targets);
        step.drive.follow(step.bodies, step.targets, DT)
    }

    fn remove_bodies(&mut self, _: BodySet) {}
    fn set_activity(&mut self, _: &mut BodySet, _: &RagdollDef, _: Activity) {}
    fn write_bodies(&mut self, _: &mut BodySet, _: &RagdollDef, _: &[Body]) {}
    fn add_body_force(&mut self, _: &BodySet, _: usize, _: Vec3, _: Vec3) {}
    fn add_body_velocity(&mut self, _: &BodySet, _: usize, _: Vec3, _: Vec3) {}
    fn body_contacts(&self, _: &BodySet, _: &mut dyn FnMut(BodyContact)) {}
    fn nearby_bodies(&self, _: &BodySet, _: &sinew_ragdoll::world::Search, _: &mut dyn FnMut(NearbyBody)) {}
    fn detach_item(&mut self, _: &mut BodySet, _: &RagdollDef, _: ItemId) {}
    fn remove_grip(&mut self, _: &mut BodySet, _: Option<usize>) {}

    fn bodies_asleep(&self, _: &BodySet) -> bool {
        false
    }

    fn has_grip(&self, _: &BodySet, _: Option<usize>) -> bool {
        false
    }

    fn attach_item(
        &mut self,
        _: &mut BodySet,
        _: &RagdollDef,
        _: usize,
        _: Placement,
        _: &Item,
    ) -> Result<ItemId, Error> {
        Err(Error::LostBody)
    }

    fn add_grip(&mut self, _: &mut BodySet, _: &RagdollDef, _: usize, _: Grip<'_>) -> Result<(), Error> {
        Err(Error::LostBody)
    }
}

#[test]
fn a_stagger_goes_on_another_back_end_as_it_does_on_rapier() {
    let (world, mut root, pose): (&mut dyn World, _, _) =
        (&mut Puppets::default(), Transform::IDENTITY, STANDING.pose());
    let (mut ragdoll, mut stage) = (DEF.spawn(world, 0, root, &pose).unwrap(), Stage::new());
    assert!(ragdoll.stagger(Vec3::X * 1.5) && stage.ragdoll.stagger(Vec3::X * 1.5));
    let mut events: Vec<Event> = Vec::new();
    for _ in 0..120 {
        root.translation += ragdoll.take_root_motion();
        assert_eq!((ragdoll.drive(world, root, &pose), stage.tick()), (Status::Ok, Status::Ok));
        events.extend(ragdoll.update(world));
        assert!(stage::farthest(&stage::joint_positions(&DEF, root, ragdoll.pose())[..2], &stage.shown()) < 0.02);
    }
    assert!(events == stage.events && stage.steps() > 0 && ragdoll.ground() == Some(ColliderId(7)));
}

#[test]
fn a_ragdoll_in_the_wrong_world_has_lost_its_bodies() {
    let (mut puppets, mut stage) = (Puppets::default(), Stage::new());
    let mut stranger = DEF.spawn(&mut puppets, 0, stage.root, &stage.pose).unwrap();
    assert_eq!(stranger.drive(&mut stage.world, stage.root, &stage.pose), Status::LostBody);
    assert_eq!(stage.ragdoll.drive(&mut puppets, stage.root, &stage.pose), Status::LostBody);
    assert_eq!((stranger.state(), stage.ragdoll.state()), (State::Limp, State::Limp));
}

#[test]
fn debug_views_show_the_simulated_bodies_their_limits_and_their_centre() {
    for dormant in [false, true] {
        let mut stage = Stage::new();
        stage.tune(|settings| settings.dormant_after = dormant.then_some(0.0));
        for _ in 0..10 {
            stage.root.translation.x += 0.05;
            stage.tick();
        }
        let shapes: Vec<_> = stage.ragdoll.hurt_shapes().collect();
        let moment: Vec3 = shapes.iter().map(|shape| shape.world().center() * DEF.bodies()[shape.body].mass).sum();
        assert!(stage.ragdoll.center_of_mass().distance(moment / 75.0) < 2e-3);
        assert!(
            stage
                .ragdoll
                .body_placements()
                .zip(&shapes)
                .all(|(at, shape)| at.position.distance(shape.placement.position) < 2e-3)
        );
        let shin = stage::body(sinew_ragdoll::BodyPart::Shin(sinew_rig::Side::Left));
        let knee = stage.ragdoll.joint_limits().find(|limit| limit.body == shin).unwrap();
        let bend = (knee.placement.rotation.conjugate() * knee.rotation).to_scaled_axis();
        let [hip, middle, ankle] = [shin - 1, shin, shin + 1].map(|body| shapes[body].placement.position);
        assert!(bend.abs().abs_diff_eq(Vec3::X * (middle - hip).angle_between(ankle - middle), 0.01), "{bend}");
    }
}
