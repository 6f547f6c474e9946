//! Seeded damage to a file of each format ends in a model or an error, never in a panic or a hang.
//!
//! `SINEW_MUTATIONS` multiplies the number of cases, to fuzz for longer.

use sinew_rig::{Import, Model};

const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "7",
    "0.5",
    "1e-30",
    "1e9",
    "1e38",
    "-1e300",
    "65536",
    "4294967295",
    "18446744073709551615",
    "nan",
    "",
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit.max(1)
    }
}

/// Most changes are to whole numbers, since broken syntax is refused before it gets far.
fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(bytes.len());
    let end = (at + 1 + random.below(64)).min(bytes.len());
    let numeric = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
    match random.below(12) {
        _ if bytes.is_empty() => {}
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => {
            let (piece, to) = (bytes[at..end].to_vec(), random.below(bytes.len()));
            bytes.splice(to..to, piece);
        }
        3 | 4 => bytes[at] ^= 1 << random.below(8),
        5 => bytes[at..end.min(at + 4)].fill([0, 0x7F, 0xFF][random.below(3)]),
        _ => {
            let start = at + bytes[at..].iter().take_while(|byte| !numeric(byte)).count();
            let end = start + bytes[start..].iter().take_while(|byte| numeric(byte)).count();
            bytes.splice(start..end, NUMBERS[random.below(NUMBERS.len())].bytes());
        }
    }
}

/// Gives how many of the damaged files loaded, and how many were refused.
pub fn batter(name: &str, original: &[u8], cases: usize) -> [usize; 2] {
    let factor = std::env::var("SINEW_MUTATIONS").map_or(1, |factor| factor.parse().unwrap());
    let mut outcomes = [0; 2];
    for case in 0..cases * factor {
        let (mut random, mut bytes) = (Random(case as u64), original.to_vec());
        (0..=random.below(3)).for_each(|_| mutate(&mut bytes, &mut random));
        let loaded = std::panic::catch_unwind(|| Import::new().read(&bytes).map(use_all).is_ok());
        outcomes[usize::from(!loaded.unwrap_or_else(|_| panic!("case {case} of {name}")))] += 1;
    }
    outcomes
}

fn use_all(model: Model) {
    let pose = crate::posed(&model, model.clips.first().map(|clip| (0, clip.duration() / 2.0)));
    assert!(pose.matrices().iter().all(|matrix| matrix.is_finite()));
    model.meshes.iter().for_each(|mesh| drop(mesh.posed_positions(&pose)));
    model.to_glb().unwrap();
}

#[track_caller]
fn assert_sturdy(name: &str, original: &[u8], cases: usize) {
    let outcomes = batter(name, original, cases);
    assert!(outcomes.iter().all(|&count| count > cases / 50), "{name}: {outcomes:?} loaded and refused");
}

#[test]
fn bvh() {
    assert_sturdy("BVH", crate::BVH.as_bytes(), 5000);
}

#[test]
fn fbx() {
    assert_sturdy("FBX", crate::FBX.as_bytes(), 2000);
}

#[test]
fn gltf() {
    assert_sturdy("glTF", crate::gltf::sample().to_string().as_bytes(), 3000);
    assert_sturdy("meshopt", crate::gltf::meshopt_sample().to_string().as_bytes(), 2000);
}

#[test]
fn glb() {
    let mut bones = crate::glb::animated_mannequin();
    bones.meshes.clear();
    assert_sturdy("humanoid GLB", &bones.to_glb().unwrap().bytes, 500);
    assert_sturdy("skinned GLB", &Import::new().read(crate::FBX.as_bytes()).unwrap().to_glb().unwrap().bytes, 2000);
}

/// The path that `convert` takes, on a file with morph targets and their animation.
#[test]
fn document() {
    let original = crate::surfaces::talking_face().to_glb().unwrap().bytes;
    assert_sturdy("morphing GLB", &original, 500);
    let (folder, mut written) = (tempfile::tempdir().unwrap(), 0);
    let path = folder.path().join("damaged");
    for (case, original) in (0..1000).zip([original, crate::gltf::sample().to_string().into_bytes()].iter().cycle()) {
        let (mut random, mut bytes) = (Random(case), original.clone());
        mutate(&mut bytes, &mut random);
        std::fs::write(&path, bytes).unwrap();
        let Ok(mut document) = Import::new().open(&path) else { continue };
        _ = document.add_root();
        document.model().clips.clone().into_iter().for_each(|clip| document.add_clip(clip).unwrap());
        written += usize::from(Import::new().read(&document.to_glb().unwrap().bytes).is_ok());
    }
    assert!(written > 100, "{written}");
}
