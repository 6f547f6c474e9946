//! A checksum of the state, to compare replays and peers.

use std::hash::{Hash, Hasher};

use crate::{Combat, Fighter};

impl Combat {
    /// A checksum of the match and of every fighter. The same build and inputs give the same one.
    ///
    /// Rules, move sets and the queues of contacts and events are left out.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = Checksum(0xCBF2_9CE4_8422_2325);
        self.hash(&mut hasher);
        hasher.finish()
    }
}

/// Feeds what [`Combat::state_hash`] covers to a hasher of your own.
impl Hash for Combat {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // No `..` here or below, so that a new field cannot be forgotten.
        let Self { fighters, vacant, time, dt, contested, result, rules: _, contacts: _, events: _, scratch: _ } = self;
        (fighters, vacant, time.to_bits(), dt.to_bits(), contested, result).hash(state);
    }
}

impl Hash for Fighter {
    fn hash<H: Hasher>(&self, state: &mut H) {
        #[rustfmt::skip]
        let Self {
            id, def, team, stance, input, buffer, phase, current, clock_before, clock, rate, mobility, swing, combo,
            strike, progress, connected, stun_left, stun_length, guard_time, can_parry, opening, health, stamina, poise,
            stamina_wait, poise_wait, power_ups, pusher, dealt, received,
        } = self;
        (id, team, stance, input, phase, current, swing, combo, progress, connected, can_parry).hash(state);
        buffer.map(|(action, age)| (action, age.to_bits())).hash(state);
        strike.map(|strike| (strike.from.to_bits(), strike.to.to_bits(), strike.priority)).hash(state);
        pusher.map(|(id, left)| (id, left.to_bits())).hash(state);
        power_ups.map(|(factor, left)| (factor.to_bits(), left.to_bits())).hash(state);
        (dealt.to_bits(), received.to_bits()).hash(state);
        let times = [clock_before, clock, rate, stun_left, stun_length, guard_time, opening, stamina_wait, poise_wait];
        let amounts = [mobility, health, stamina, poise, &def.weapon_mass];
        times.into_iter().chain(amounts).for_each(|number| state.write_u32(number.to_bits()));
    }
}

/// Multiply and rotate, a word at a time. Sizes count as 64 bits on every platform.
struct Checksum(u64);

impl Hasher for Checksum {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}
