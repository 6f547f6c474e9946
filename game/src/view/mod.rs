//! The parts from which a screen makes its [`Scene`] and HUD. They only read the simulation, and know nothing of wgpu.

mod camera;
mod detail;
mod effects;
mod figure;
mod gear;
pub mod hud;
mod mesh;
mod scene;

pub use camera::Orbit;
pub use effects::{Bursts, TRAIL_LIFE, draw_fire, draw_trail};
pub use figure::{FigureLook, TEAM_COLORS};
pub use gear::GearLook;
pub use mesh::{Color, Mesh, Vertex};
pub use scene::{Finish, Glow, GlowVertex, Instance, Scene, Viewpoint};
