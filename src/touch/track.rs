//! One finger's timed path in a target's pixels, and the changes of pace that replay makes to it.

use crate::geometry::DevicePoint;

/// How much of a path decides a fling: the span of Android's and Chromium's velocity fit.
const FLING_WINDOW_MS: f32 = 100.0;

/// The shortest release run. Any shorter holds too few samples for a velocity.
const MIN_RUN_MS: f32 = 16.0;

/// A pause after which a velocity tracker forgets what came before (its limit is 40 ms).
const FORGET_MS: f32 = 56.0;

/// Where a finger is, and when, in milliseconds since the gesture began.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub ms: f32,
    pub point: DevicePoint,
}

/// At least one sample, in time order. The finger moves evenly from each to the next.
#[derive(Debug, Clone)]
pub(super) struct Track(pub Vec<Sample>);

pub(crate) fn distance(a: DevicePoint, b: DevicePoint) -> f32 {
    (a.x - b.x).hypot(a.y - b.y)
}

fn between(a: Sample, b: Sample, share: f32) -> Sample {
    let mix = |a: f32, b: f32| a + (b - a) * share;
    Sample {
        ms: mix(a.ms, b.ms),
        point: DevicePoint {
            x: mix(a.point.x, b.point.x),
            y: mix(a.point.y, b.point.y),
        },
    }
}

/// The place between `near` and `far` that is `radius` away from `centre`.
fn crossing(near: Sample, far: Sample, centre: DevicePoint, radius: f32) -> Sample {
    let [inner, outer] = [near, far].map(|sample| distance(sample.point, centre));
    between(near, far, (radius - inner) / (outer - inner))
}

/// How near the straight way from `a` to `b` comes to `centre`.
fn nearest_approach(a: Sample, b: Sample, centre: DevicePoint) -> f32 {
    let (dx, dy) = (b.point.x - a.point.x, b.point.y - a.point.y);
    let along = (centre.x - a.point.x) * dx + (centre.y - a.point.y) * dy;
    let share = along / (dx * dx + dy * dy).max(f32::EPSILON);
    distance(between(a, b, share.clamp(0.0, 1.0)).point, centre)
}

impl Track {
    pub fn first(&self) -> Sample {
        self.0[0]
    }

    pub fn last(&self) -> Sample {
        self.0[self.0.len() - 1]
    }

    /// Where the finger is at `ms`; outside the track, its nearer end.
    pub fn point_at(&self, ms: f32) -> DevicePoint {
        match self.0.partition_point(|sample| sample.ms <= ms) {
            0 => self.first().point,
            next if next == self.0.len() => self.last().point,
            next => {
                let (a, b) = (self.0[next - 1], self.0[next]);
                between(a, b, (ms - a.ms) / (b.ms - a.ms)).point
            }
        }
    }

    /// Makes the finger rest at its first place for `ms` before it follows the track.
    pub fn hold_first(&mut self, ms: f32) {
        let landing = self.first();
        self.0.iter_mut().for_each(|sample| sample.ms += ms);
        self.0.insert(0, landing);
    }

    /// Hurries the beginning, if need be, so that the finger is `radius` away by `deadline_ms`.
    pub fn leave_by(&mut self, radius: f32, deadline_ms: f32) {
        let origin = self.first().point;
        let Some(out) = (self.0.iter()).position(|it| distance(it.point, origin) > radius) else {
            return;
        };
        let edge = crossing(self.0[out - 1], self.0[out], origin, radius);
        if edge.ms > deadline_ms {
            self.0.insert(out, edge);
            let (inside, outside) = self.0.split_at_mut(out);
            inside
                .iter_mut()
                .for_each(|it| it.ms *= deadline_ms / edge.ms);
            outside
                .iter_mut()
                .for_each(|it| it.ms -= edge.ms - deadline_ms);
        }
    }

    /// Retimes the end so that the finger closes on its last place at `px_per_ms` throughout the
    /// fling window. Its way stays the same. Turning back by up to `jitter` pixels counts as noise.
    pub fn release_at(&mut self, px_per_ms: f32, jitter: f32) {
        let end = self.last().point;
        let wanted = px_per_ms * FLING_WINDOW_MS;
        // The run, from its end backwards; what stays in `self` is the way up to it.
        let mut run = vec![self.last()];
        let mut reach = 0.0;
        let mut kept = self.0.len() - 1;
        for (index, pair) in self.0.windows(2).enumerate().rev() {
            let (sample, next) = (pair[0], pair[1]);
            let away = distance(sample.point, end);
            if nearest_approach(next, sample, end) < reach - jitter {
                break;
            } else if away >= wanted {
                run.push(crossing(next, sample, end, wanted));
                (reach, kept) = (wanted, index + 1);
                break;
            } else if away > reach {
                run.push(sample);
                (reach, kept) = (away, index);
            }
        }
        if reach == 0.0 {
            return;
        }
        let turn = run[run.len() - 1];
        self.0.truncate(kept);
        self.0.push(turn);
        // A run too short to fill the window must not be averaged with what came before it.
        let pause = if reach < wanted && kept > 0 {
            FORGET_MS
        } else {
            0.0
        };
        let run_ms = (reach / px_per_ms).round().max(MIN_RUN_MS);
        let end_ms = turn.ms.ceil() + pause + run_ms;
        self.0.extend(run.iter().rev().map(|&sample| Sample {
            ms: end_ms - run_ms * (distance(sample.point, end) / reach).min(1.0),
            ..sample
        }));
    }
}
