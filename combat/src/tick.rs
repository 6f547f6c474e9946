//! One fighter's tick: timers, input, and the clock of its move.

use std::collections::VecDeque;

use crate::fighter::{Progress, Strike};
use crate::{Action, Branch, Event, Fighter, Move, MoveId, MoveKind, Phase, PowerUp, Rules};

pub(crate) type Events = VecDeque<Event>;

/// Times this close, in seconds, are the same: sums of ticks are rounded, and must not cost a whole tick more.
pub(crate) const SAME_TIME: f32 = 1e-5;

fn count_down(seconds: &mut f32, dt: f32) {
    *seconds = if *seconds - dt > SAME_TIME { *seconds - dt } else { 0.0 };
}

impl Fighter {
    pub(crate) fn advance(&mut self, dt: f32, rules: &Rules, events: &mut Events) {
        self.close_spent_window(events);
        self.strike = None;
        self.end_what_is_over(events);
        self.take_input(dt, rules, events);
        self.run_move(dt, rules, events);
        self.run_timers(dt, events);
    }

    fn end_what_is_over(&mut self, events: &mut Events) {
        if let Some(id) = self.current.filter(|_| self.phase.is_move()) {
            if self.clock >= self.def.moves[id].duration() - SAME_TIME {
                self.close_window(events);
                events.push_back(Event::MoveFinished(self.id, id));
                self.end_combo(events);
                self.rest();
            }
        } else if self.phase.is_stunned() && self.stun_left == 0.0 {
            self.rest();
        }
    }

    pub(crate) fn rest(&mut self) {
        (self.phase, self.current, self.clock, self.clock_before) = (Phase::Idle, None, 0.0, 0.0);
    }

    fn take_input(&mut self, dt: f32, rules: &Rules, events: &mut Events) {
        if let Some(action) = self.input.press.take() {
            self.buffer = Some((action, 0.0));
        }
        let wants_guard = self.input.guard && !self.is_open();
        let pressed = self.buffer.and_then(|(action, _)| self.branch(action));
        if let Some(branch) = pressed {
            self.buffer = None;
            if !self.take(&branch, rules, events) {
                events.push_back(Event::Exhausted(self.id, branch.action));
            }
        } else if let Some(branch) = wants_guard.then(|| self.branch(Action::Guard)).flatten() {
            self.take(&branch, rules, events);
        }
        self.buffer = self
            .buffer
            .map(|(action, age)| (action, age + dt))
            .filter(|(_, age)| *age <= rules.input_buffer + SAME_TIME);

        if wants_guard && self.phase == Phase::Idle {
            self.can_parry = self.guard_time >= rules.parry_cooldown - SAME_TIME;
            (self.phase, self.guard_time) = (Phase::Guard, 0.0);
            events.push_back(Event::GuardRaised(self.id));
        } else if !wants_guard {
            self.lower_guard(events);
        }
    }

    /// The first branch that `action` can take now.
    fn branch(&self, action: Action) -> Option<Branch> {
        if !self.phase.is_free() && !self.phase.is_move() {
            return None;
        }
        let (before, now) = (self.clock_before + SAME_TIME, self.clock + SAME_TIME);
        // A window that is shorter than a tick gets its one chance just after it has passed.
        let is_open =
            |branch: &Branch| branch.window.start <= now && (now < branch.window.end || before < branch.window.start);
        let mut branches = self.def.moves.branches(self.current).iter();
        branches
            .find(|b| b.action == action && b.stance.is_none_or(|stance| stance == self.stance) && is_open(b))
            .cloned()
    }

    /// False if there is too little stamina.
    fn take(&mut self, branch: &Branch, rules: &Rules, events: &mut Events) -> bool {
        let cost = branch.stamina + branch.to.map_or(0.0, |id| self.cost(&self.def.moves[id], rules));
        if cost > self.stamina {
            return false;
        }
        self.spend_stamina(cost, rules);
        if let Some(id) = self.current.filter(|_| branch.action == Action::Feint) {
            events.push_back(Event::Feinted(self.id, id));
        }
        let chains = branch.to.is_some_and(|id| self.def.moves[id].kind == MoveKind::Strike);
        // A strike that never came out adds nothing to the chain.
        self.combo -= u32::from(self.combo > 0 && self.progress == Progress::Coming);
        self.leave_move(events);
        self.lower_guard(events);
        if !chains {
            self.end_combo(events);
        }
        self.rest();
        if let Some(id) = branch.to {
            self.start(id, chains, events);
        }
        true
    }

    fn start(&mut self, id: MoveId, chains: bool, events: &mut Events) {
        (self.phase, self.current, self.progress, self.connected) = (Phase::WindUp, Some(id), Progress::Coming, false);
        self.swing = self.swing.wrapping_add(1);
        self.combo = self.combo.saturating_add(u32::from(chains));
        events.push_back(Event::MoveStarted(self.id, id));
    }

    fn cost(&self, of: &Move, rules: &Rules) -> f32 {
        match of.kind {
            MoveKind::Strike => of.stamina * self.heft(rules) * self.stance().map_or(1.0, |stance| stance.stamina),
            _ => of.stamina,
        }
    }

    fn heft(&self, rules: &Rules) -> f32 {
        (self.def.weapon_mass / rules.usual_weapon_mass).sqrt()
    }

    pub(crate) fn spend_stamina(&mut self, amount: f32, rules: &Rules) {
        if amount > 0.0 {
            (self.stamina, self.stamina_wait) = ((self.stamina - amount).max(0.0), rules.regain_delay);
        }
    }

    fn run_move(&mut self, dt: f32, rules: &Rules, events: &mut Events) {
        self.clock_before = self.clock;
        self.mobility = if self.phase == Phase::Guard { rules.guard_mobility } else { 1.0 };
        let Some(id) = self.current.filter(|_| self.phase.is_move()) else { return };
        let own = &self.def.moves[id];
        let active = own.active();
        self.rate = self.power(PowerUp::Speed) / self.def.size.sqrt();
        if own.kind == MoveKind::Strike {
            self.rate *= self.stance().map_or(1.0, |stance| stance.speed) / self.heft(rules).sqrt();
        }
        self.clock = (self.clock + self.rate * dt).min(own.duration());
        let now = self.clock + SAME_TIME;
        self.phase = match now {
            now if now < active.start => Phase::WindUp,
            now if now < active.end && self.progress != Progress::Over => Phase::Active,
            _ => Phase::Recovery,
        };
        let lock = self.def.moves.lock(id);
        if lock.start < self.clock && self.clock_before + SAME_TIME < lock.end {
            self.mobility = own.mobility;
        }

        if self.progress == Progress::Coming && now >= active.start {
            self.progress = Progress::Open;
            match own.kind {
                MoveKind::Strike => events.push_back(Event::WindowOpened(self.id, id)),
                MoveKind::Release => events.push_back(Event::Released(self.id, id)),
                MoveKind::Dodge | MoveKind::Plain => {}
            }
        }
        if self.progress == Progress::Open && own.kind == MoveKind::Strike {
            let in_tick = |clock: f32| ((clock - self.clock_before) / self.rate).clamp(0.0, dt);
            self.strike = Some(Strike { from: in_tick(active.start), to: in_tick(active.end), priority: own.priority });
        }
    }

    fn run_timers(&mut self, dt: f32, events: &mut Events) {
        self.guard_time += dt;
        if self.stamina_wait == 0.0 && !self.phase.is_move() {
            let share = if self.phase == Phase::Guard { 0.5 } else { 1.0 };
            self.stamina = (self.stamina + self.def.stamina_regain * share * dt).min(self.def.stamina);
        }
        if self.poise_wait == 0.0 {
            self.poise = (self.poise + self.def.poise_regain * dt).min(self.def.poise);
        }
        for timer in [&mut self.stun_left, &mut self.opening, &mut self.stamina_wait, &mut self.poise_wait] {
            count_down(timer, dt);
        }
        self.pusher = self.pusher.map(|(id, left)| (id, left - dt)).filter(|(_, left)| *left > 0.0);
        for (kind, (factor, left)) in PowerUp::ALL.into_iter().zip(&mut self.power_ups) {
            if *left > 0.0 {
                count_down(left, dt);
                if *left == 0.0 {
                    *factor = 1.0;
                    events.push_back(Event::PowerUpEnded(self.id, kind));
                }
            }
        }
    }

    /// Closes a window that the clock has run past. This waits until the tick's contacts are in, to know of a miss.
    pub(crate) fn close_spent_window(&mut self, events: &mut Events) {
        if self.progress == Progress::Open && self.phase == Phase::Recovery {
            let missed = self.current.filter(|&id| !self.connected && self.def.moves[id].kind == MoveKind::Strike);
            self.close_window(events);
            events.extend(missed.map(|id| Event::Missed(self.id, id)));
        }
    }

    pub(crate) fn close_window(&mut self, events: &mut Events) {
        let was_open = std::mem::replace(&mut self.progress, Progress::Over) == Progress::Open;
        if let Some(id) = self.current.filter(|&id| was_open && self.def.moves[id].kind == MoveKind::Strike) {
            events.push_back(Event::WindowClosed(self.id, id));
        }
    }

    fn leave_move(&mut self, events: &mut Events) {
        self.close_window(events);
        events.extend(self.current.filter(|_| self.phase.is_move()).map(|id| Event::MoveInterrupted(self.id, id)));
    }

    fn lower_guard(&mut self, events: &mut Events) {
        if self.phase == Phase::Guard {
            (self.phase, self.guard_time) = (Phase::Idle, 0.0);
            events.push_back(Event::GuardLowered(self.id));
        }
    }

    fn end_combo(&mut self, events: &mut Events) {
        let length = std::mem::take(&mut self.combo);
        if length > 1 {
            events.push_back(Event::ComboEnded(self.id, length));
        }
    }

    /// Ends whatever the fighter is doing and puts it in `phase`. Only a recoil keeps the move and its clock.
    pub(crate) fn interrupt(&mut self, phase: Phase, seconds: f32, events: &mut Events) {
        self.leave_move(events);
        self.lower_guard(events);
        self.end_combo(events);
        if phase != Phase::Recoil {
            self.rest();
        }
        (self.phase, self.stun_left, self.stun_length) = (phase, seconds, seconds);
    }
}
