//! What follows an upload: its steps, the video that is kept, and its group.

use std::fs;

use tempfile::TempDir;

use super::{Setback, Shop};
use crate::intake::child::read::Read;
use crate::intake::child::{Failure, OUT, Order, likeness};
use crate::intake::error::{IntakeError, Result};
use crate::intake::store::db::sql;
use crate::intake::store::jobs::Work;
use crate::intake::store::reports::{self, Report, State, UPLOAD};
use crate::intake::store::steps::{self, FRAMES, SCRIPT};
use crate::intake::store::{files, groups, projects, replays};
use crate::script::Script;

impl Shop {
    /// A folder with the file as it came. `NotFound` once that is no longer needed.
    async fn fetch_upload(&self, report: &Report) -> Result<TempDir> {
        let parcel = report.upload.as_deref().ok_or(IntakeError::NotFound)?;
        let (files, names) = (&self.service.files, vec![UPLOAD.to_owned()]);
        let folder = files.scratch()?;
        match files.fetch(parcel, names, folder.path()).await {
            // The job must not pass for done: this worker may have been given another store.
            Err(IntakeError::NotFound) => Err(IntakeError::Storage("an upload is missing".into())),
            fetched => fetched.map(|()| folder),
        }
    }

    pub(super) async fn read(&self, id: i64, max_seconds: u64) -> Result<(), Setback> {
        let db = &self.service.db;
        let report = &reports::get(db, id).await?;
        if report.state != State::Reading {
            return Ok(());
        }
        let settings = projects::get(db, &report.project).await?.settings;
        let (folder, app) = (self.fetch_upload(report).await?, settings.app);
        let (folder, order) = (folder.path(), Order::Read { app, max_seconds });
        let read: Read = self.ask(folder, order).await?;
        let script = Script::load(&folder.join(SCRIPT))
            .map_err(|error| Setback::Child(Failure::Died(error.message)))?;
        let record = |parcel: String| async move {
            let state = [State::NoTouches, State::Ready][usize::from(read.has_touches)];
            let mut tx = db.begin().await?;
            reports::end_reading(&mut tx, report, state, read.advice.as_deref()).await?;
            let update = "UPDATE reports SET frames = $2 WHERE id = $1";
            tx.run(sql!(update, id, &parcel)).await?;
            files::keep(&mut tx, &parcel, Some(id)).await?;
            steps::create(&mut tx, report, &script, &read.timeline).await?;
            Work::Film { report: id }.queue(&mut tx).await?;
            if read.has_touches {
                Work::Group { report: id }.queue(&mut tx).await?;
                for device in &settings.auto_replay {
                    replays::create(&mut tx, id, 1, device, None).await?;
                }
            }
            tx.commit().await
        };
        Ok(self.store(id, &folder.join(FRAMES), record).await?)
    }

    pub(super) async fn film(&self, id: i64) -> Result<(), Setback> {
        let db = &self.service.db;
        let report = &reports::get(db, id).await?;
        let folder = self.fetch_upload(report).await?;
        let blanks = steps::require(db, id).await?.timeline.blanks;
        let () = self.ask(folder.path(), Order::Film { blanks }).await?;
        let record = |parcel: String| async move {
            let mut tx = db.begin().await?;
            reports::drop_upload(&mut tx, report, Some(&parcel)).await?;
            tx.commit().await
        };
        self.store(id, &folder.path().join(OUT), record).await?;
        Ok(self.service.files.sweep(db).await?)
    }

    /// Removes an upload in which nothing can be blanked. With `why`, its reading has failed too.
    pub(super) async fn fail_upload(&self, id: i64, why: Option<&str>) -> Result<()> {
        let db = &self.service.db;
        let (report, mut tx) = (reports::get(db, id).await?, db.begin().await?);
        if why.is_some() {
            reports::end_reading(&mut tx, &report, State::Failed, why).await?;
        }
        reports::drop_upload(&mut tx, &report, None).await?;
        tx.commit().await?;
        self.service.files.sweep(db).await
    }

    pub(super) async fn group(&self, id: i64) -> Result<(), Setback> {
        let db = &self.service.db;
        let (report, mut others) = (reports::get(db, id).await?, Vec::new());
        // Only now can others find it, so that a backlog is grouped as if it had come one by one.
        let script = steps::parse(&steps::require(db, id).await?.script)?;
        groups::file_clues(db, &report, &likeness::clues(&script)).await?;
        let folder = self.service.files.scratch()?;
        for other in groups::shortlist(db, &report).await? {
            match self.fetch_ending(other, &folder).await {
                Err(IntakeError::NotFound) => {}
                fetched => others.push(fetched.map(|()| other)?),
            }
        }
        if others.is_empty() {
            return Ok(());
        }
        self.fetch_ending(id, &folder).await?;
        let order = Order::Compare { own: id, others };
        let scores = self.ask(folder.path(), order).await?;
        Ok(groups::settle(db, &report, scores, likeness::SAME_BUG).await?)
    }

    /// Copies a report's script, and the frames that it is compared by, to a folder named by its id.
    async fn fetch_ending(&self, id: i64, into: &TempDir) -> Result<()> {
        let (db, folder) = (&self.service.db, into.path().join(id.to_string()));
        let found = (reports::get(db, id).await?.frames).zip(steps::get(db, id).await?);
        let (parcel, reading) = found.ok_or(IntakeError::NotFound)?;
        let names = likeness::frames(&steps::parse(&reading.script)?);
        (self
            .service
            .files
            .fetch(&parcel, names, &folder.join(FRAMES)))
        .await?;
        Ok(fs::write(folder.join(SCRIPT), reading.script)?)
    }
}
