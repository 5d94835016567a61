//! A script's key frames → scenes, each taken apart once while it is in use.

use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;

use crate::script::{FrameError, FramePath, RecordedScreen, Script};
use crate::vision::Scene;

/// How many scenes are kept: enough for a step, its neighbours and a run of scrolls.
const KEPT: usize = 10;

pub(super) struct Frames<'a> {
    folder: &'a Path,
    screen: Option<RecordedScreen>,
    /// Each with its file's bytes, as one step's `after` is mostly a copy of the next one's `before`.
    kept: VecDeque<(Vec<u8>, Rc<Scene>)>,
    most: usize,
}

impl<'a> Frames<'a> {
    pub fn new(script: &Script, folder: &'a Path) -> Self {
        Self {
            folder,
            screen: script.screen.filter(|screen| screen.density.is_some()),
            kept: VecDeque::new(),
            most: KEPT,
        }
    }

    /// Keeps this many scenes.
    pub fn keeping(self, most: usize) -> Self {
        Self { most, ..self }
    }

    pub fn load(&mut self, path: &FramePath) -> Result<Rc<Scene>, FrameError> {
        let bytes = path.read(self.folder)?;
        if let Some((_, scene)) = self.kept.iter().find(|(it, _)| *it == bytes) {
            return Ok(scene.clone());
        }
        let picture = path.decode(&bytes)?;
        let short_side = picture.width().min(picture.height()) as f32;
        let px_per_dp = (self.screen).map(|screen| short_side / screen.size_dp(false)[0]);
        let scene = Rc::new(Scene::new(&picture, px_per_dp));
        self.kept.truncate(self.most - 1);
        self.kept.push_front((bytes, scene.clone()));
        Ok(scene)
    }

    /// `None` when the step has no such frame or its file is lost: the step is then unverified.
    pub fn get(&mut self, path: &Option<FramePath>) -> Option<Rc<Scene>> {
        self.load(path.as_ref()?).ok()
    }
}
