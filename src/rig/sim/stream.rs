//! The simulated camera: noisy raw frames with time stamps, late as a webcam's, in an IVF stream.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::OFlags;

use super::optics::Studio;
use super::{FRAME, Shared, Showing};
use crate::device::chrome::decode_frame;
use crate::picture::Picture;

const INTERVAL: Duration = Duration::from_millis(100);
/// Frames that a buffer can hold while the stream is held up.
const BUFFERED: usize = 8;
/// Drawing costs time and nobody looks at a moving arm, so such frames are this rare.
const WHILE_MOVING: Duration = Duration::from_millis(600);

pub fn make_pipe(path: &Path) -> io::Result<()> {
    let new = path.with_extension("new");
    std::process::Command::new("mkfifo").arg(&new).output()?;
    std::fs::rename(new, path)
}

/// Serves one reader after another.
pub fn run(pipe: &Path, shared: &Shared) {
    let mut chance = fastrand::Rng::with_seed(1);
    // A sum of three dice is near enough to a sensor's noise: its deviation is 2.4 levels.
    let dice = (0..FRAME[0] * FRAME[1] + 4096).map(|_| (0..3).map(|_| chance.i8(-2..=2)).sum());
    let mut camera = Camera {
        noise: dice.collect(),
        chance,
        studio: None,
        screen: None,
        ground: None,
        drawn: None,
    };
    while shared.goes_on() {
        let reader = OpenOptions::new()
            .write(true)
            .custom_flags(OFlags::NONBLOCK.bits() as i32)
            .open(pipe);
        match reader {
            // The next reader gets a pipe of its own, with nothing left in it of this stream.
            Ok(file) => drop(make_pipe(pipe).and_then(|()| camera.serve(file, shared))),
            Err(_) => std::thread::sleep(INTERVAL / 4),
        }
    }
}

struct Camera {
    chance: fastrand::Rng,
    noise: Vec<i8>,
    studio: Option<Studio>,
    screen: Option<Picture>,
    ground: Option<Picture>,
    /// The planes of the last frame, and where the stylus was in it.
    drawn: Option<(Vec<u8>, [f64; 3])>,
}

impl Camera {
    fn serve(&mut self, mut out: File, shared: &Shared) -> io::Result<()> {
        rustix::fs::fcntl_setfl(&out, OFlags::empty())?;
        let [width, height] = FRAME.map(|side| (side as u16).to_le_bytes());
        let [per_second, one] = [1000_u32, 1].map(u32::to_le_bytes);
        out.write_all(
            &[
                &b"DKIF\0\0\x20\0I420"[..],
                &width,
                &height,
                &per_second,
                &one,
                &[0; 8],
            ]
            .concat(),
        )?;
        let start = Instant::now();
        let (mut queue, mut was_at, mut last_taken) = (VecDeque::new(), None, start);
        while shared.goes_on() && !shared.world().unplugged {
            let (now, mut world) = (Instant::now(), shared.world());
            let (pose, stylus, showing) = (world.pose, world.log.stylus, world.showing.take());
            let stalled = world.stalled.is_some_and(|until| now < until);
            drop(world);
            // Each frame leaves as the next is taken. A backlog leaves at twice that pace.
            if !stalled {
                (queue.drain(..queue.len().min(2)))
                    .try_for_each(|frame: Vec<u8>| out.write_all(&frame))?;
            }
            self.update(pose, showing);
            let rests = was_at.replace(stylus) == Some(stylus);
            if (rests || now > last_taken + WHILE_MOVING) && queue.len() < BUFFERED {
                queue.extend(self.frame(stylus, now - start));
                last_taken = now;
            }
            std::thread::sleep(INTERVAL.saturating_sub(now.elapsed()));
        }
        Ok(())
    }

    fn update(&mut self, pose: super::Pose, showing: Option<Showing>) {
        if self
            .studio
            .as_ref()
            .is_none_or(|studio| studio.pose != pose)
        {
            (self.studio, self.ground) = (Some(Studio::new(pose)), None);
        }
        let screen = showing.and_then(|showing| match showing {
            Showing::Picture(picture) => Some(picture),
            Showing::Jpeg(data) => decode_frame(data),
        });
        if screen.is_some() {
            (self.screen, self.ground) = (screen, None);
        }
    }

    /// A frame with its header.
    fn frame(&mut self, stylus: [f64; 3], time: Duration) -> Option<Vec<u8>> {
        let (studio, screen) = (self.studio.as_mut()?, self.screen.as_ref()?);
        self.drawn
            .take_if(|(_, at)| *at != stylus || self.ground.is_none());
        let ground = self.ground.get_or_insert_with(|| studio.ground(screen));
        let (planes, _) = self.drawn.get_or_insert_with(|| {
            let mut picture = ground.clone();
            studio.add_arm(&mut picture, stylus);
            (planes_of(&picture), stylus)
        });
        let (length, millis) = (planes.len() as u32, time.as_millis() as u64);
        let mut frame = [&length.to_le_bytes()[..], &millis.to_le_bytes(), planes].concat();
        // The exposure drifts by a few percent.
        let exposure = (250.0 + 6.0 * (time.as_secs_f32() / 2.0).sin()) as u16;
        let noise = &self.noise[self.chance.usize(..4096)..][..(FRAME[0] * FRAME[1]) as usize];
        for (luma, &noise) in frame[12..].iter_mut().zip(noise) {
            *luma =
                (16 + ((u16::from(*luma - 16) * exposure) >> 8) as u8).saturating_add_signed(noise);
        }
        Some(frame)
    }
}

/// BT.601 in limited range, with chroma at half the resolution.
fn planes_of(picture: &Picture) -> Vec<u8> {
    let mix = |pixel: &[u8; 3], [a, b, c]: [i32; 3], zero: i32| {
        let [red, green, blue] = pixel.map(i32::from);
        (zero + ((a * red + b * green + c * blue + 128) >> 8)) as u8
    };
    let pixels: &[[u8; 3]] = picture.as_chunks().0;
    let mut planes: Vec<u8> = pixels
        .iter()
        .map(|pixel| mix(pixel, [66, 129, 25], 16))
        .collect();
    for weights in [[-38, -74, 112], [112, -94, -18]] {
        for row in pixels.chunks(picture.width() as usize).step_by(2) {
            planes.extend(row.iter().step_by(2).map(|pixel| mix(pixel, weights, 128)));
        }
    }
    planes
}
