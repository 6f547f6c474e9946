//! Melee rules on fixed ticks: moves, outcomes, damage and score.
