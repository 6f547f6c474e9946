//! Which two frames a time falls between.

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Timeline {
    /// At least two, from 0 to the duration, never falling. A time that stands twice is a jump.
    times: Box<[f32]>,
    /// Frames a second where they are evenly spaced, which spares the search.
    rate: Option<f32>,
}

impl Timeline {
    pub fn new(times: Vec<f32>) -> Self {
        let duration = times[times.len() - 1];
        let rate = (times.len() - 1) as f32 / duration;
        let even = rate.is_finite() && times.iter().enumerate().all(|(i, t)| (t * rate - i as f32).abs() < 1e-4);
        Self { times: times.into(), rate: even.then_some(rate) }
    }

    pub fn times(&self) -> &[f32] {
        &self.times
    }

    #[inline]
    pub fn duration(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// The frame at or before `time`, never the last, and the fraction of the way to the next. NaN counts as 0.
    #[inline]
    pub fn locate(&self, time: f32) -> (usize, f32) {
        let time = if time > 0.0 { time.min(self.duration()) } else { 0.0 };
        let last = self.times.len() - 2;
        if let Some(rate) = self.rate {
            let position = time * rate;
            let frame = (position as u32).min(last as u32);
            return (frame as usize, (position - frame as f32).min(1.0));
        }
        let frame = (self.times.partition_point(|&t| t <= time) - 1).min(last);
        let span = self.times[frame + 1] - self.times[frame];
        (frame, if span > 0.0 { (time - self.times[frame]) / span } else { 1.0 })
    }
}
