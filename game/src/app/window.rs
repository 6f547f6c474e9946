//! The window: events in, fixed ticks, and an interpolated picture out.

use super::{Controls, Screen, layout};
use crate::render::{Gpu, Renderer};
use crate::view::{Scene, hud};
use sinew_rig::glam::vec2;
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window, WindowId};

/// After a stall, the game takes up where it was instead of catching up by more than this many seconds.
const LONGEST_FRAME: f32 = 0.25;

/// A connection to the desktop.
#[derive(Debug)]
pub struct Display(EventLoop<()>);

impl Display {
    /// `None` where there is no desktop to open a window on.
    pub fn connect() -> Option<Self> {
        EventLoop::new().ok().map(Self)
    }

    /// Plays until the window is closed, or for `ticks`.
    pub fn run(self, screen: &mut dyn Screen, size: [u32; 2], ticks: Option<u64>) -> Result<(), String> {
        let mut app = App {
            screen,
            size,
            ticks_left: ticks,
            open: None,
            controls: Controls::default(),
            owed: 0.0,
            result: Ok(()),
        };
        self.0.run_app(&mut app).map_err(|error| format!("the window failed: {error}"))?;
        app.result
    }
}

struct App<'a> {
    screen: &'a mut dyn Screen,
    size: [u32; 2],
    ticks_left: Option<u64>,
    open: Option<Open>,
    controls: Controls,
    /// Game time that has passed and is not yet simulated, in seconds.
    owed: f32,
    result: Result<(), String>,
}

/// The window and all that draws in it.
struct Open {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    renderer: Renderer,
    egui: egui_winit::State,
    labels: hud::KeyLabels,
    last_frame: Instant,
    captured: bool,
}

impl Open {
    fn new(events: &ActiveEventLoop, [width, height]: [u32; 2]) -> Result<Self, String> {
        let attributes = Window::default_attributes()
            .with_title("Sinew")
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window =
            Arc::new(events.create_window(attributes).map_err(|error| format!("no window could be opened: {error}"))?);
        let (gpu, surface) = Gpu::open(Some(&window))?;
        let surface = surface.ok_or("the window cannot be drawn in")?;
        gpu.check_size([width, height])?;
        let mut config =
            surface.get_default_config(&gpu.adapter, width, height).ok_or("the GPU cannot draw in this window")?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = surface
            .get_capabilities(&gpu.adapter)
            .formats
            .into_iter()
            .find(|f| plain.contains(f))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        surface.configure(&gpu.device, &config);
        let egui = egui_winit::State::new(Default::default(), egui::ViewportId::ROOT, &window, None, None, None);
        let (renderer, labels) = (Renderer::new(&gpu, config.format), layout::query().unwrap_or_default());
        gpu.check()?;
        Ok(Self { window, labels, surface, config, gpu, renderer, egui, last_frame: Instant::now(), captured: false })
    }

    fn capture_mouse(&mut self, wanted: bool) {
        let grab = |mode| self.window.set_cursor_grab(mode).is_ok();
        self.captured = wanted && (grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined));
        if !self.captured {
            grab(CursorGrabMode::None);
        }
        self.window.set_cursor_visible(!self.captured);
    }

    /// The next picture to draw in, or `None` while the window is hidden or its surface is being made anew.
    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 {
            return None;
        }
        if [size.width, size.height] == [self.config.width, self.config.height] {
            match self.surface.get_current_texture() {
                Acquired::Success(frame) | Acquired::Suboptimal(frame) => return Some(frame),
                Acquired::Timeout | Acquired::Occluded => return None,
                Acquired::Lost => self.surface = self.gpu.instance.create_surface(self.window.clone()).ok()?,
                Acquired::Outdated | Acquired::Validation => {}
            }
        }
        (self.config.width, self.config.height) = (size.width, size.height);
        self.surface.configure(&self.gpu.device, &self.config);
        None
    }
}

impl App<'_> {
    fn frame(&mut self, events: &ActiveEventLoop) -> Result<(), String> {
        let Some(open) = &mut self.open else { return Ok(()) };
        open.gpu.check().and_then(|()| open.gpu.check_size(open.window.inner_size().into()))?;
        let seconds = std::mem::replace(&mut open.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.owed += self.screen.frame(seconds.min(LONGEST_FRAME), &self.controls);
        self.controls.end_frame();
        if open.captured && !self.screen.wants_mouse() {
            open.capture_mouse(false);
        }
        while self.owed >= self.screen.time_step() && self.ticks_left != Some(0) {
            self.screen.tick();
            self.owed -= self.screen.time_step();
            self.ticks_left = self.ticks_left.map(|left| left - 1);
        }
        if self.ticks_left == Some(0) {
            events.exit();
            return Ok(());
        }
        let Some(frame) = open.acquire() else {
            // Nothing paces the loop while there is no picture to wait for.
            std::thread::sleep(Duration::from_millis(10));
            return Ok(());
        };
        let mut scene = Scene::default();
        self.screen.draw(&mut scene, self.owed / self.screen.time_step());
        open.renderer.draw(&scene, &frame.texture);
        open.gpu.check()?;
        let context = open.egui.egui_ctx().clone();
        open.labels.store(&context);
        context
            .set_zoom_factor(hud::zoom(open.window.inner_size().to_logical::<f32>(open.window.scale_factor()).into()));
        let mut output = context.run_ui(open.egui.take_egui_input(&open.window), |ui| self.screen.hud(ui, &scene));
        if !open.captured {
            open.egui.handle_platform_output(&open.window, std::mem::take(&mut output.platform_output));
        }
        open.renderer.draw_hud(&context, output, &frame.texture);
        open.window.pre_present_notify();
        open.gpu.queue.present(frame);
        Ok(())
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Open::new(events, self.size) {
            Ok(open) => self.open = Some(open),
            Err(error) => {
                self.result = Err(error);
                events.exit();
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        let for_hud = !open.captured && open.egui.on_window_event(&open.window, &event).consumed;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = self.frame(events) {
                    self.result = Err(error);
                    events.exit();
                }
            }
            WindowEvent::Focused(false) => {
                self.controls = Controls::default();
                open.capture_mouse(false);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                layout::learn(&mut open.labels, &event);
                match event.physical_key {
                    PhysicalKey::Code(KeyCode::Escape) if event.state.is_pressed() && !event.repeat => {
                        if open.captured { open.capture_mouse(false) } else { events.exit() }
                    }
                    PhysicalKey::Code(key) => self.controls.set(key, event.state.is_pressed()),
                    PhysicalKey::Unidentified(_) => {}
                }
            }
            WindowEvent::MouseInput { state, button, .. } if !(for_hud && state.is_pressed()) => {
                if state.is_pressed() && !open.captured && self.screen.wants_mouse() {
                    open.capture_mouse(true);
                }
                self.controls.set(button, state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } if !for_hud => {
                self.controls.zoom += match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 50.0,
                };
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let looking = self.open.as_ref().is_some_and(|open| open.captured) || self.controls.held(MouseButton::Left);
        if let (DeviceEvent::MouseMotion { delta: (x, y) }, true) = (event, looking) {
            self.controls.mouse += vec2(x as f32, y as f32);
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        if let Some(open) = &self.open {
            open.window.request_redraw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the desktop does.
        self.open = None;
    }
}
