//! What a joint's name says about it.

use crate::{Finger, Side};

/// A part of the body as names give it. Some are ambiguous, and the hierarchy and geometry settle them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Hips,
    Neck,
    Head,
    Jaw,
    Eye,
    Clavicle,
    /// A clavicle or an upper arm.
    Shoulder,
    /// Usually an upper arm.
    Arm,
    UpperArm,
    LowerArm,
    Hand,
    Digit(Finger),
    /// A finger that is known by its number alone.
    AnyDigit,
    UpperLeg,
    /// A thigh or a shin.
    Leg,
    LowerLeg,
    Foot,
    Toes,
    /// A wing, a tail, hair or a prop: no part of a humanoid.
    Other,
}

/// In order of precedence. A word of up to four letters must stand alone; a longer one may be part of a word, or span several.
const WORDS: &[(Part, &[&str])] = &[
    (Part::Other, &["wing", "tail", "hair", "skirt", "cape", "cloth", "weapon", "sword", "shield", "prop", "armor"]),
    (Part::Other, &["armour", "breast", "bust", "eyelid", "eyebrow", "eyelash", "eyeblink", "ear", "pad"]),
    (Part::Toes, &["toe", "toes", "toebase", "ball", "つま先"]),
    (Part::Digit(Finger::Thumb), &["thumb", "親指"]),
    (Part::Digit(Finger::Index), &["index", "人指", "人差指"]),
    (Part::Digit(Finger::Middle), &["middle", "mid", "中指"]),
    (Part::Digit(Finger::Ring), &["ring", "薬指"]),
    (Part::Digit(Finger::Little), &["little", "pinky", "pinkie", "小指"]),
    (Part::AnyDigit, &["finger"]),
    (Part::Hand, &["hand", "wrist", "palm", "手首"]),
    (Part::Foot, &["foot", "ankle", "足首"]),
    (Part::LowerArm, &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "ひじ"]),
    (Part::UpperArm, &["upperarm", "uparm", "armupper", "humerus", "bicep", "腕"]),
    (Part::Clavicle, &["clavicle", "clav", "collar", "肩"]),
    (Part::Shoulder, &["shoulder", "shldr"]),
    (Part::Arm, &["arm"]),
    (Part::LowerLeg, &["lowerleg", "lowleg", "leglower", "foreleg", "calf", "shin", "knee", "tibia", "ひざ"]),
    (Part::UpperLeg, &["upperleg", "upleg", "legupper", "thigh", "femur", "足"]),
    (Part::Leg, &["leg"]),
    (Part::Hips, &["hips", "hip", "pelvis"]),
    (Part::Jaw, &["jaw", "mjaw"]),
    (Part::Eye, &["eye", "目"]),
    (Part::Neck, &["neck", "首"]),
    (Part::Head, &["head", "頭"]),
];

const HELPERS: &[&str] = &[
    "ik",
    "fk",
    "pole",
    "target",
    "ctrl",
    "ctl",
    "control",
    "twist",
    "roll",
    "end",
    "nub",
    "tip",
    "top",
    "leaf",
    "site",
    "mch",
    "tweak",
    "socket",
    "slot",
    "handslot",
    "attach",
    "dummy",
    "helper",
    "share",
    "corrective",
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    pub side: Option<Side>,
    pub part: Option<Part>,
    /// A control, twist bone, socket or end marker, which takes a role only if nothing else can.
    pub helper: bool,
    /// A bone of the palm.
    pub metacarpal: bool,
    /// A bone of the back.
    pub trunk: bool,
}

impl Name {
    pub fn read(name: &str) -> Self {
        let mut side = None;
        let mut words = split(name.rsplit([':', '|']).next().unwrap_or(name));
        for word in &mut words {
            if let Some((found, rest)) = take_side(word) {
                (side, *word) = (side.or(Some(found)), rest);
            }
        }
        let joined = words.concat();
        let has = |word: &&str| if word.len() > 4 { joined.contains(word) } else { words.iter().any(|w| w == word) };
        let part = WORDS.iter().find(|(_, list)| list.iter().any(has)).map(|&(part, _)| part);
        let metacarpal = ["metacarpal", "carpal", "meta", "inhand"].iter().any(has);
        let trunk = ["spine", "chest", "torso", "trunk", "abdomen", "waist", "body", "半身"].iter().any(has);
        Self { side, part, helper: HELPERS.iter().any(has), metacarpal, trunk }
    }

    pub fn is(&self, part: Part, side: Option<Side>) -> bool {
        self.part == Some(part) && self.side == side && !self.helper
    }
}

/// The words of a name in lower case, without digits: `LHipJoint_02` gives `l`, `hip` and `joint`.
fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().take(256).collect();
    let mut words = vec![String::new()];
    for (i, &letter) in letters.iter().enumerate() {
        let after_lower = i > 0 && letters[i - 1].is_lowercase();
        let before_lower = letters.get(i + 1).is_some_and(|next| next.is_lowercase());
        if !letter.is_alphabetic() || (letter.is_uppercase() && (after_lower || before_lower)) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The side that a word gives, and what remains of the word.
fn take_side(word: &str) -> Option<(Side, String)> {
    let known = |rest: &str| rest.is_empty() || WORDS.iter().any(|(_, list)| list.contains(&rest));
    let marks = [
        (Side::Left, ["left", "左"], ["l", "lf", "lt", "lft"]),
        (Side::Right, ["right", "右"], ["r", "rg", "rt", "rgt"]),
    ];
    marks.into_iter().find_map(|(side, long, short)| {
        let affix = |mark: &str| word.strip_prefix(mark).or(word.strip_suffix(mark));
        let rest = long.into_iter().find_map(affix).or(short.contains(&word).then_some(""));
        // `lthigh` and `handr` have a side; `leg` and `collar` do not.
        let fused =
            || [word.strip_prefix(short[0]), word.strip_suffix(short[0])].into_iter().flatten().find(|r| known(r));
        Some((side, rest.or_else(|| fused().filter(|_| !known(word) && word != "rear"))?.to_owned()))
    })
}
