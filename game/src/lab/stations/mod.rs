//! The stations, and the names that most of them use.

pub mod viewer;

use super::canvas::{Canvas, GREEN, RED, WHITE};
use super::figure::Figure;
use super::station::{Knob, Overlay, Station};
use super::{Opened, Setup};
use crate::view::{Color, FigureLook, Orbit, TEAM_COLORS};
use crate::{Character, Error, TICK};
use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{JointId, Pose, Transform};
use std::f32::consts::PI;
use std::sync::Arc;
