//! A tree's bits depend on nothing but what it touches.

use proptest::test_runner::Config;
use sinew_physanim::solver::Job;
use sinew_physanim::{Drive, Motor};

use super::*;

/// A tree, and the motor on all of its links.
#[derive(Clone)]
struct Actor {
    id: TreeId,
    drive: Drive,
    bodies: Vec<Body>,
    targets: Vec<Placement>,
}

fn add(solver: &mut Solver, links: &[Link], at: Vec3, motor: Motor) -> Actor {
    let mut links = links.to_vec();
    links.iter_mut().for_each(|link| link.body.placement.position += at);
    let mut drive = Drive::new(&links.iter().map(|link| link.parent).collect::<Vec<_>>()).unwrap();
    assert!(drive.set_motors(&vec![motor; links.len()], 0.0).is_ok());
    assert!(drive.hit(links.len() - 1, links[0].body.world_center(), Vec3::new(9.0, -20.0, 3.0)).is_ok());
    let (bodies, targets) = links.iter().map(|link| (link.body, link.body.placement)).unzip();
    Actor { id: solver.insert(solid(&links, 0.05)), drive, bodies, targets }
}

fn bits(tree: &Tree) -> Vec<u32> {
    let numbers = |body: Body| {
        [body.placement.position, body.placement.rotation.xyz(), body.linear_velocity, body.angular_velocity]
    };
    tree.bodies().flat_map(numbers).flat_map(|vector| vector.to_array().map(f32::to_bits)).collect()
}

/// Runs a second, with each job on a thread of its own.
fn play(solver: &mut Solver, actors: &mut [Actor], jobs: usize) {
    let mut level = ShapeList::with_ground();
    for _ in 0..60 {
        for Actor { id, drive, bodies, targets } in actors.iter_mut() {
            solver[*id].drive(drive, bodies, targets, DT);
        }
        solver.step_in_jobs(&mut level, jobs, |jobs: &mut [Job]| {
            std::thread::scope(|scope| jobs.iter_mut().skip(1).for_each(|job| _ = scope.spawn(|| job.run())));
        });
    }
}

const MOTORS: [Motor; 3] = [Motor::LIMP, Motor::muscles(4.0, 1.0), Motor::LOOSE];

proptest! {
    #![proptest_config(Config { cases: 8, ..support::config() })]

    /// The pair that is watched is one tree dropped on another.
    #[test]
    fn bits_do_not_depend_on_lane_width_company_or_jobs(
        links in any_links(), other in any_links(), motor in 0..3usize, before in 1..20usize,
    ) {
        let outcome = |crowd: usize, lanes: usize, jobs: usize| {
            let mut solver = Solver::default();
            solver.set_most_lanes(lanes);
            // The watched trees keep their ids, which order their contacts.
            let mut actors = vec![
                add(&mut solver, &links, Vec3::ZERO, Motor::LIMP),
                add(&mut solver, &other, Vec3::new(0.1, 2.5, 0.0), Motor::LIMP),
            ];
            for i in 0..crowd {
                let at = Vec3::new(12.0 * (1 + i) as f32, 0.03 * i as f32, 0.0);
                actors.push(add(&mut solver, if i % 4 == 3 { &other } else { &links }, at, MOTORS[i % 3]));
            }
            actors.push(add(&mut solver, &links, Vec3::Z * 12.0, MOTORS[motor]));
            play(&mut solver, &mut actors, jobs);
            [0, 1, crowd + 2].map(|i| bits(&solver[actors[i].id]))
        };
        let alone = outcome(0, 4, 1);
        for (crowd, lanes, jobs) in [(0, 16, 1), (before, 4, 1), (before, 8, 3), (before + 16, 16, 1)] {
            prop_assert!(alone == outcome(crowd, lanes, jobs), "{crowd} others, {lanes} lanes, {jobs} jobs");
        }
    }

    #[test]
    fn a_clone_replays_to_the_bit(links in any_links()) {
        let mut solver = Solver::default();
        let mut actors: Vec<Actor> = (0..3).map(|i| add(&mut solver, &links, Vec3::Y * 2.0 * i as f32, MOTORS[i % 2])).collect();
        play(&mut solver, &mut actors, 1);
        let (mut copy, mut twins) = (solver.clone(), actors.clone());
        play(&mut solver, &mut actors, 1);
        play(&mut copy, &mut twins, 2);
        prop_assert!(actors.iter().all(|actor| bits(&solver[actor.id]) == bits(&copy[actor.id])));
    }
}

#[test]
fn a_tree_that_overflows_is_lost_alone() {
    let outcome = |is_poisoned: bool| {
        let mut solver = Solver::default();
        let ids = [0.0, 9.0, 18.0].map(|x| solver.insert(chain(4, Placement::at(Vec3::new(x, 0.5, 0.0)), Vec3::ZERO)));
        if is_poisoned {
            // Each of these is in range, and together they are not.
            assert!(solver[ids[1]].set_mass(1, 9e8, Vec3::X * 9e8, Mat3::IDENTITY * 1e-9).is_ok());
        }
        let mut level = ShapeList::with_ground();
        (0..40).for_each(|_| _ = solver.step(&mut level));
        assert_eq!(solver[ids[1]].is_lost(), is_poisoned);
        assert!(solver[ids[1]].bodies().all(|body| (body.placement.position + body.linear_velocity).is_finite()));
        [ids[0], ids[2]].map(|id| bits(&solver[id]))
    };
    assert_eq!(outcome(false), outcome(true));
}

#[test]
fn a_parked_tree_keeps_its_name_and_comes_back_as_new_in_the_memory_of_another() {
    let link =
        |i: usize| Link::new(i.checked_sub(1), rod(Placement::at(Vec3::new(0.3 * i as f32, 0.5, 0.0)), 0.3, 5.0));
    let (links, mut level) = ((0..4).map(link).collect::<Vec<Link>>(), ShapeList::with_ground());
    let (mut new, id) = alone(solid(&links, 0.06));
    let mut used: Solver = new.clone();
    let other: TreeId = used.insert(chain(11, Placement::at(Vec3::new(0.0, 0.3, 9.0)), Vec3::X));
    run(&mut used, &mut level, 0.5);
    [id, other].into_iter().for_each(|id| used.park(id));
    assert!(used.contains(id) && used.is_parked(id) && used.get(id).is_none() && used.count() == 2);
    assert!(used.unpark(id, &[]).is_err() && used.is_parked(id));

    used.unpark(id, &links).unwrap();
    assert!(used[id].set_colliders(new[id].colliders()).is_ok());
    [&mut new, &mut used].into_iter().for_each(|solver| run(solver, &mut level, 1.0));
    assert!(new[id].bodies().eq(used[id].bodies()) && center(&used[id]).y < 0.07);
    assert!(used.remove(other).is_none() && !used.contains(other) && used.count() == 1);
}
