//! What a clip's name says of it.

use super::{Style, Use};
use sinew_rig::Side;

/// Words for what no fight plays, and for the parts of a motion that are useless alone. A word also counts with `s` or `ing`.
const OTHER: &str = "pose tpose apose rest crouch crouched sneak crawl swim sit seated kneel prone dance climb ladder draw \
    levitate drive ride carry talk listen torch pistol rifle gun ranged reload aiming spell spellcast cast magic enter exit \
    start stop end turn veer pivot sheath sheathe unsheathe equip unequip disarm injured wounded drunk tired sleep \
    wheelchair emote taunt victory cheer salute additive stairs slope recovery finisher victim";
/// These too, unless the clip is an attack, a dodge or a death.
const INCIDENTAL: &str = "jump fall land air backflip flip push fly";
const GET_UP: &str = "getup standup gettingup standingup getsup rise wakeup kipup revive recover recovery";
const DEATH: &str = "death die dying dead killed knockout knockedout";
const HIT: &str = "hit hitreact gethit react reaction impact hurt damage damaged flinch stagger receive taking";
const DODGE: &str = "dodge evade roll dash sidestep backstep";
const BLOCK: &str = "block guard parry defend defense defence";
const BLADE_ATTACK: &str = "slash slice chop stab thrust cleave cut swordplay";
const PUNCH: &str = "punch jab hook uppercut boxing cross";
const KICK: &str = "kick roundhouse";
const ATTACK: &str = "attack atk strike swing combo bash smash swipe";
const THROW: &str = "throw toss lob";
const SHOOT: &str = "shoot shot release fire recoil";
const GAIT: &str = "walk run jog sprint strafe stroll march locomotion";
const IDLE: &str = "idle stance";
const HEAVY: &str = "heavy power strong charged spin smash jump";

/// Whether `word` is `stem`, or `stem` with an English ending: `runs`, `running`, `slicing`.
fn is_form_of(word: &str, stem: &str) -> bool {
    let doubled =
        |rest: &str| rest.strip_suffix("ing").is_some_and(|letter| letter.len() == 1 && stem.ends_with(letter));
    let with_ending: bool =
        word.strip_prefix(stem).is_some_and(|rest| ["s", "es", "ing"].contains(&rest) || doubled(rest));
    let without_e: bool = stem.strip_suffix('e').is_some_and(|stem| word.strip_prefix(stem) == Some("ing"));
    word == stem || (stem.len() > 2 && (with_ending || without_e))
}

/// The words of a name in lower case, and each pair of neighbours joined.
pub struct Name(Vec<String>);

impl Name {
    /// Splits at every sign, and between a small letter and a capital or a digit. What precedes a `|` or an `@` names
    /// the armature or the character.
    pub fn new(name: &str) -> Self {
        let mut words: Vec<String> = vec![String::new()];
        let mut before: char = ' ';
        let mut letters = name.split_once(['|', '@']).map_or(name, |(_, own)| own).chars().peekable();
        while let Some(letter) = letters.next() {
            let begins_word: bool = before.is_lowercase() || letters.peek().is_some_and(|next| next.is_lowercase());
            let starts: bool = (letter.is_uppercase() && begins_word) || letter.is_numeric() != before.is_numeric();
            if starts || !letter.is_alphanumeric() {
                words.push(String::new());
            }
            if let (true, Some(word)) = (letter.is_alphanumeric(), words.last_mut()) {
                word.extend(letter.to_lowercase());
            }
            before = letter;
        }
        words.retain(|word| !word.is_empty());
        let pairs: Vec<String> = words.windows(2).map(<[String]>::concat).collect();
        Self([words, pairs].concat())
    }

    /// The first of its words that is in `list`.
    fn find(&self, list: &str) -> Option<&str> {
        self.0.iter().map(String::as_str).find(|word| list.split_whitespace().any(|listed| is_form_of(word, listed)))
    }

    fn has(&self, list: &str) -> bool {
        self.find(list).is_some()
    }

    /// The use that it names, with [`Use::GetUpBack`] for any get-up; `Ok(None)` if it names none; or why it is unused.
    pub fn usage(&self) -> Result<Option<Use>, String> {
        let attack: bool = [BLADE_ATTACK, PUNCH, KICK, ATTACK].into_iter().any(|list| self.has(list));
        if self.has(GET_UP) && !attack {
            return Ok(Some(Use::GetUpBack));
        }
        let incidental: Option<&str> =
            self.find(INCIDENTAL).filter(|_| !attack && !self.has(DEATH) && !self.has(DODGE));
        if let Some(word) = self.find(OTHER).or(incidental) {
            return Err(format!("its name has `{word}`"));
        }
        if self.has(BLOCK) && self.has(HIT) {
            return Err("physics shows the jolt of a block".into());
        }
        let uses: [(bool, Use); 10] = [
            (self.has(DEATH), Use::Death),
            (self.has(HIT) && !self.has(ATTACK), Use::Hit),
            (attack && !self.has(IDLE) && self.style() != Style::Bow, Use::Attack),
            (self.has(DODGE) && !self.has(GAIT), Use::Dodge),
            (self.has(BLOCK) && !self.has(GAIT), Use::Block),
            (self.has(THROW), Use::Throw),
            (self.style() == Style::Bow && (self.has(SHOOT) || attack), Use::Shoot),
            (self.has(GAIT), Use::Gait),
            (self.has(IDLE), Use::Idle),
            (self.has("melee heavy"), Use::Attack),
        ];
        Ok(uses.into_iter().find(|(named, _)| *named).map(|(_, usage)| usage))
    }

    pub fn style(&self) -> Style {
        let sword: bool = self.has("1h onehand onehanded sword axe mace club dagger knife saber sabre");
        let styles: [(bool, Style); 9] = [
            (self.has("dual dualwield twin"), Style::Dual),
            (self.has("spear lance polearm halberd staff pike bayonet glaive"), Style::Spear),
            (self.has("2h twohand twohanded greatsword greataxe claymore longsword katana"), Style::TwoHanded),
            (self.has("bow longbow arrow archer archery"), Style::Bow),
            (self.has("shield") && (!sword || self.has(BLOCK) || self.has("bash")), Style::Shield),
            (self.has(BLOCK) && self.has(ATTACK), Style::Shield),
            (sword || self.has(BLADE_ATTACK), Style::OneHanded),
            (self.has(PUNCH) || self.has(KICK) || self.has("unarmed fist fists fight fighting mma"), Style::Unarmed),
            (self.has(THROW), Style::Thrown),
        ];
        styles.into_iter().find(|(named, _)| *named).map_or(Style::Any, |(_, style)| style)
    }

    /// Whether a clear strike in its motion makes it an attack: it names a weapon or a blow, and no use but perhaps `hit` or
    /// `dash`, which are said of both sides of a fight.
    pub fn may_be_attack(&self) -> bool {
        let is_open: bool = match self.usage() {
            Ok(Some(Use::Hit)) => {
                self.0.iter().all(|word| word == "hit" || !HIT.split(' ').any(|stem| is_form_of(word, stem)))
            }
            Ok(Some(Use::Dodge)) => self.has("dash"),
            usage => usage == Ok(None),
        };
        is_open && (self.has("melee") || !matches!(self.style(), Style::Any | Style::Bow))
    }

    pub fn is_gait(&self) -> bool {
        self.has(GAIT)
    }

    pub fn is_kick(&self) -> bool {
        self.has(KICK)
    }

    pub fn is_punch(&self) -> bool {
        self.has(PUNCH)
    }

    pub fn is_heavy(&self) -> bool {
        self.has(HEAVY) || self.is_kick()
    }

    /// The direction that it names, in degrees to the left of forward.
    pub fn direction_deg(&self) -> Option<f32> {
        let side = |side: Side| f32::from(self.has(if side == Side::Left { "left l lt" } else { "right r rt" }));
        let leftward: f32 = side(Side::Left) - side(Side::Right);
        let back: bool = self.has("back backward backwards bwd backstep b");
        let forward: f32 = f32::from(self.has("forward forwards fwd front f")) - f32::from(back);
        let named: bool = leftward != 0.0 || forward != 0.0 || self.has("roll dash");
        named.then(|| crate::math::heading(sinew_rig::glam::vec3(leftward, 0.0, forward)).to_degrees().round())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_common_packs_are_read() {
        let cases: [(&str, Option<Use>, Style); 32] = [
            ("Great Sword Slash", Some(Use::Attack), Style::TwoHanded),
            ("Sword And Shield Attack (2)", Some(Use::Attack), Style::OneHanded),
            ("Sword And Shield Block Idle", Some(Use::Block), Style::Shield),
            ("Sword And Shield Impact", Some(Use::Hit), Style::OneHanded),
            ("Standing Melee Attack Downward", Some(Use::Attack), Style::Any),
            ("Receive Uppercut To The Face", Some(Use::Hit), Style::Unarmed),
            ("Mma Kick", Some(Use::Attack), Style::Unarmed),
            ("Fighting Idle", Some(Use::Idle), Style::Unarmed),
            ("Getting Up", Some(Use::GetUpBack), Style::Any),
            ("Falling Back Death", Some(Use::Death), Style::Any),
            ("Left Strafe Walking", Some(Use::Gait), Style::Any),
            ("MM_HitReact_Front_Lgt_01", Some(Use::Hit), Style::Any),
            ("MM_ChargedAttack", Some(Use::Attack), Style::Any),
            ("ThirdPersonRun", Some(Use::Gait), Style::Any),
            ("Rig_Medium|Melee_2H_Idle", Some(Use::Idle), Style::TwoHanded),
            ("Dualwield_Melee_Attack_Chop", Some(Use::Attack), Style::Dual),
            ("Lie_StandUp", Some(Use::GetUpBack), Style::Any),
            ("Death01", Some(Use::Death), Style::Any),
            ("Roll_RM", Some(Use::Dodge), Style::Any),
            ("Bow_Release", Some(Use::Shoot), Style::Bow),
            ("Mutant Swiping", Some(Use::Attack), Style::Any),
            ("Rising Slash", Some(Use::Attack), Style::OneHanded),
            ("Push Kick", Some(Use::Attack), Style::Unarmed),
            ("LightRunning", Some(Use::Gait), Style::Any),
            ("Heavy2", Some(Use::Attack), Style::Any),
            ("2HSlash", Some(Use::Attack), Style::TwoHanded),
            ("GSAttack", Some(Use::Attack), Style::Any),
            ("Guard@Idle", Some(Use::Idle), Style::Any),
            ("Fall_GetUp", Some(Use::GetUpBack), Style::Any),
            ("Flying Back Death", Some(Use::Death), Style::Any),
            ("Bow", None, Style::Bow),
            ("Take 001", None, Style::Any),
        ];
        for (name, usage, style) in cases {
            assert_eq!((Name::new(name).usage(), Name::new(name).style()), (Ok(usage), style), "{name}");
        }
        for name in ["Punch_Enter", "Draw Sword", "Pistol_Idle_Loop", "Jump_Idle", "Death_A_Pose", "Block_Hit"] {
            assert!(Name::new(name).usage().is_err(), "{name}");
        }
    }
}
