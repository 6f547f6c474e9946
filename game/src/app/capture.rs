//! Screenshots, filmstrips and animations, with no window.

use super::{Controls, Screen};
use crate::render::{Gpu, Renderer};
use crate::view::{Scene, hud};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{ImageResult, RgbaImage};
use std::io::Cursor;
use std::path::Path;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const COLUMNS: u32 = 6;

/// The pictures to take of a run.
#[derive(Debug)]
pub struct Shoot<'a> {
    pub ticks: u64,
    /// Of the last tick, with the HUD.
    pub screenshot: Option<&'a Path>,
    /// Of `frames` moments, evenly spaced from tick `from` to the last.
    pub filmstrip: Option<&'a Path>,
    /// Of the same moments, as a GIF that plays at the game's speed.
    pub animation: Option<&'a Path>,
    pub frames: u32,
    pub from: u64,
    /// Of the screenshot, and of each frame of the filmstrip.
    pub size: Option<[u32; 2]>,
}

/// Runs `screen` and saves its pictures.
pub fn run(screen: &mut dyn Screen, shoot: &Shoot<'_>) -> Result<(), String> {
    let (mut camera, dt) = (Camera::new()?, screen.time_step());
    let [width, height] = shoot.size.unwrap_or([400, 300]);
    let frames = if shoot.filmstrip.or(shoot.animation).is_some() { shoot.frames } else { 0 };
    let (span, gaps) = (shoot.ticks - shoot.from, u64::from(frames.max(2) - 1));
    let mut waiting = (0..frames).map(|frame| shoot.ticks - span * u64::from(frames - 1 - frame) / gaps).peekable();
    let (mut sheet, mut reel) = (Vec::new(), Vec::new());
    for tick in 0..=shoot.ticks {
        if tick > 0 {
            super::step(screen)?;
        } else {
            screen.frame(dt, &Controls::default());
        }
        while waiting.next_if_eq(&tick).is_some() {
            if shoot.filmstrip.is_some() {
                sheet.push(camera.take(screen, [width, height], Some(format!("{:.2} s", tick as f32 * dt)))?);
            }
            if shoot.animation.is_some() {
                reel.push(camera.take(screen, [width, height], Some(String::new()))?);
            }
        }
    }
    if let Some(path) = shoot.filmstrip {
        let mut whole = RgbaImage::new(width * frames.min(COLUMNS), height * frames.div_ceil(COLUMNS));
        for (frame, picture) in (0..).zip(&sheet) {
            image::imageops::replace(
                &mut whole,
                picture,
                (frame % COLUMNS * width).into(),
                (frame / COLUMNS * height).into(),
            );
        }
        save(png(whole), path)?;
    }
    if let Some(path) = shoot.animation {
        save(gif(reel, span as f32 * dt / gaps as f32), path)?;
    }
    shoot
        .screenshot
        .map_or(Ok(()), |path| save(png(camera.take(screen, shoot.size.unwrap_or([1280, 720]), None)?), path))
}

struct Camera {
    gpu: Gpu,
    renderer: Renderer,
    context: egui::Context,
}

impl Camera {
    fn new() -> Result<Self, String> {
        let gpu = Gpu::open(None)?.0;
        let context = egui::Context::default();
        context.all_styles_mut(|style| style.animation_time = 0.0);
        Ok(Self { renderer: Renderer::new(&gpu, FORMAT), gpu, context })
    }

    /// A picture with a caption, or else with the screen's HUD.
    fn take(&mut self, screen: &mut dyn Screen, size: [u32; 2], caption: Option<String>) -> Result<RgbaImage, String> {
        self.gpu.check_size(size)?;
        let target =
            self.gpu.texture(size, FORMAT, 1, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC);
        let mut scene = Scene::default();
        screen.draw(&mut scene, 1.0);
        self.renderer.draw(&scene, &target);
        self.gpu.check()?;
        let output = match caption {
            Some(caption) => hud::still(&self.context, size, 1.0, |ui| {
                if !caption.is_empty() {
                    ui.painter().rect_stroke(ui.max_rect(), 0.0, (1.0, egui::Color32::BLACK), egui::StrokeKind::Inside);
                    ui.label(
                        egui::RichText::new(&caption)
                            .color(egui::Color32::WHITE)
                            .background_color(egui::Color32::BLACK),
                    );
                }
            }),
            None => {
                hud::still(&self.context, size, hud::zoom(size.map(|side| side as f32)), |ui| screen.hud(ui, &scene))
            }
        };
        self.renderer.draw_hud(&self.context, output, &target);
        self.gpu.read(&target)
    }
}

fn png(picture: RgbaImage) -> ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(picture).into_rgb8().write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

fn gif(pictures: Vec<RgbaImage>, seconds_each: f32) -> ImageResult<Vec<u8>> {
    let (mut bytes, delay) = (Vec::new(), image::Delay::from_numer_denom_ms((seconds_each * 1e3).round() as u32, 1));
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, 20);
    encoder.set_repeat(Repeat::Infinite)?;
    encoder.encode_frames(pictures.into_iter().map(|picture| image::Frame::from_parts(picture, 0, 0, delay)))?;
    drop(encoder);
    Ok(bytes)
}

fn save(bytes: ImageResult<Vec<u8>>, path: &Path) -> Result<(), String> {
    let written = bytes.map_err(std::io::Error::other).and_then(|bytes| sinew_rig::files::write(path, bytes));
    written.map_err(|error| format!("{}: {error}", path.display()))
}
