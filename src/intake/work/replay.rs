//! A queued replay → its verdict and reports.

use std::fs;

use super::{Setback, Shop};
use crate::intake::Service;
use crate::intake::child::replay::{Ended, Order as Run};
use crate::intake::child::{Failure, OUT, Order};
use crate::intake::error::{IntakeError, Result};
use crate::intake::store::projects::{self, APK};
use crate::intake::store::replays::{self, Replay};
use crate::intake::store::reports::{self, Report};
use crate::intake::store::steps::{FRAMES, SCRIPT};
use crate::intake::store::{groups, word};
use crate::replay::Verdict;

impl Shop {
    async fn unfinished(&self, id: i64) -> Result<(Replay, Report)> {
        let replay = replays::get(&self.service.db, id).await?;
        let replay = replay.filter(|it| it.verdict.is_none());
        let replay = replay.ok_or(IntakeError::NotFound)?;
        let report = reports::get(&self.service.db, replay.report).await?;
        Ok((replay, report))
    }

    pub(super) async fn replay(&self, id: i64) -> Result<(), Setback> {
        let Service { db, files } = &self.service;
        let (replay, report) = &self.unfinished(id).await?;
        let is_allowed = (self.worker.project.as_ref()).is_none_or(|it| *it == report.project);
        let device = (self.worker.devices.iter()).find(|it| is_allowed && it.name == replay.device);
        let refusal = || Failure::Refused("this device is kept for another project".to_owned());
        let device = device.ok_or_else(|| Setback::Child(refusal()))?;
        let project = projects::get(db, &report.project).await?;

        let scratch = files.scratch()?;
        let folder = scratch.path();
        fs::write(folder.join(SCRIPT), &replay.script)?;
        for (parcel, into) in [(&report.frames, FRAMES), (&project.apk, "")] {
            let Some(parcel) = parcel else { continue };
            let (names, into) = (files.names(parcel).await?, folder.join(into));
            // An APK that was replaced just now is no reason to call the job done.
            let fetched = files.fetch(parcel, names, &into).await;
            fetched.map_err(|error| IntakeError::Storage(error.to_string()))?;
        }
        let run = Run {
            name: device.name.clone(),
            target: device.target.clone(),
            app: project.settings.app,
            apk: project.apk.map(|_| folder.join(APK)),
            setup: project.settings.setup,
            variables: project.variables,
            approved: replay.approved_by.is_some(),
        };
        let ended: Ended = self.ask(folder, Order::Replay(Box::new(run))).await?;
        let record = |parcel: String| async move {
            let (mut tx, ending) = (db.begin().await?, [&*ended.verdict, &ended.reason]);
            projects::lock(&mut tx, &report.project).await?;
            replays::end(&mut tx, report, replay, ending, Some(&parcel)).await?;
            if let Some(signature) = &ended.signature {
                groups::sign(&mut tx, report, signature).await?;
            }
            tx.commit().await
        };
        Ok(self.store(report.id, &folder.join(OUT), record).await?)
    }

    pub(super) async fn fail_replay(&self, id: i64, why: &str) -> Result<()> {
        let (replay, report) = self.unfinished(id).await?;
        let (mut tx, verdict) = (self.service.db.begin().await?, word(&Verdict::Stopped));
        replays::end(&mut tx, &report, &replay, [&verdict, why], None).await?;
        tx.commit().await
    }
}
