//! From speed and mass to damage and impulse.

use glam::Vec3;

use crate::{BodyPart, Contact, Fighter, Masses, Material, MaterialRule, PowerUp, Rules, Section, Source, Struck};

/// What a contact would do to an unguarded body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Force {
    pub damage: f32,
    pub impulse: Vec3,
}

impl Force {
    /// From 0 to 1: half for a blow of about 20 damage and 60 N·s.
    pub fn severity(&self) -> f32 {
        let size = self.damage / 40.0 + self.impulse.length() / 120.0;
        size / (1.0 + size)
    }
}

impl Rules {
    /// Mass and damage factor of thrown objects of this material.
    pub fn material(&self, material: Material) -> MaterialRule {
        match material {
            Material::Wood => self.wood,
            Material::Metal => self.metal,
            Material::Stone => self.stone,
        }
    }

    fn section(&self, section: Section) -> f32 {
        match section {
            Section::Tip => self.tip,
            Section::Edge => self.edge,
            Section::Haft => self.haft,
            Section::Blunt => self.blunt,
        }
    }

    fn part(&self, struck: Struck) -> f32 {
        match struck {
            Struck::Body(_, BodyPart::Head) => self.head,
            Struck::Body(_, BodyPart::Torso) => self.torso,
            Struck::Body(_, BodyPart::Arm) => self.arm,
            Struck::Body(_, BodyPart::Leg) => self.leg,
            Struck::Shield(_) | Struck::Blade(_) | Struck::World => 1.0,
        }
    }

    pub(crate) fn force(&self, contact: &Contact, attacker: Option<&Fighter>, defender: Option<&Fighter>) -> Force {
        let size = attacker.filter(|_| matches!(contact.source, Source::Weapon(..))).map_or(1.0, |by| by.def.size);
        let harmless = self.harmless_speed * size.sqrt();
        // The impulse is that of a collision in which the two masses end at one speed.
        let collision = |mass: f32, behind: f32, factor: f32| {
            let (speed, pushing) = (self.speed(contact), mass + behind);
            let reduced =
                defender.map_or(pushing, |defender| pushing * defender.def.mass / (pushing + defender.def.mass));
            Force {
                damage: self.damage * mass.sqrt() * (speed - harmless).max(0.0) * factor * self.part(contact.struck),
                impulse: contact.velocity.normalize_or_zero() * (reduced * speed),
            }
        };
        let force = match (contact.source, attacker) {
            (Source::Weapon(_, section), Some(by)) => {
                let masses = contact.masses.unwrap_or(Masses { striking: by.def.weapon_mass, behind: self.arm_mass });
                collision(masses.striking, masses.behind, self.section(section))
            }
            (Source::Shove(_), Some(by)) => collision(by.def.mass, 0.0, 0.0),
            (Source::Weapon(..) | Source::Shove(_), None) => Force::default(),
            (Source::Projectile { mass, .. }, _) => collision(mass, 0.0, self.tip),
            (Source::Thrown { material, .. }, _) => {
                collision(self.material(material).mass, 0.0, self.material(material).damage)
            }
            (Source::Trap { mass }, _) => collision(mass, 0.0, self.blunt),
            (Source::Hazard { damage, .. }, _) => Force { damage, impulse: Vec3::ZERO },
            (Source::Explosion(blast), _) => {
                Force { damage: blast.damage * blast.falloff(contact.point), impulse: blast.impulse_at(contact.point) }
            }
        };
        let power = |kind| attacker.map_or(1.0, |attacker| attacker.power(kind));
        Force { damage: force.damage * power(PowerUp::Damage), impulse: force.impulse * power(PowerUp::Strength) }
    }

    /// The speed that counts: all of what goes into the surface, and a share of the rest.
    fn speed(&self, contact: &Contact) -> f32 {
        let speed = contact.velocity.length();
        let inward = contact.normal.try_normalize().map_or(speed, |normal| (-normal.dot(contact.velocity)).max(0.0));
        (inward + self.glancing * (speed - inward)).min(self.top_speed)
    }
}
