//! Stored files, in parcels: folders that are written once and removed whole.
//!
//! A parcel's row is made before its first file and deleted after its last, with a time at which it
//! is due for removal unless a transaction has kept it. So no crash leaves a file that nothing names.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{GetOptions, GetRange, GetResult, ObjectStore, ObjectStoreExt, RetryConfig};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use super::db::{Db, Tx, sql};
use super::{now, secret};
use crate::intake::error::{IntakeError, Result};

/// How long a parcel may take to write. What a crash leaves stays this long.
pub const WRITING_SECONDS: i64 = 3600;
/// Files that travel at once.
const ABREAST: usize = 8;
/// A larger file is written in parts of this size. S3 takes none under 5 MiB.
const PART_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Files {
    store: Arc<dyn ObjectStore>,
    /// The store's folder, when it is on this machine.
    local: Option<PathBuf>,
    /// This process's folder for copies, and the lock that says it is alive.
    scratch: Arc<(TempDir, File)>,
}

impl Files {
    /// The bucket at `url`, or else a store in `folder`.
    pub async fn open(folder: &Path, url: Option<&str>) -> Result<Self> {
        let make = |name: &str| {
            let path = std::path::absolute(folder.join(name))?;
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
            made.map_err(|error| IntakeError::Io(format!("{}: {error}", path.display())))?;
            Result::<_>::Ok(path)
        };
        let scratch = Arc::new(own_scratch(&make("scratch")?)?);
        let (store, local) = match url {
            Some(url) => (bucket(url)?, None),
            None => {
                let local = make("files")?;
                let store = LocalFileSystem::new_with_prefix(&local)?.with_fsync(true);
                (Arc::new(store) as Arc<dyn ObjectStore>, Some(local))
            }
        };
        let files = Self {
            store,
            local,
            scratch,
        };
        files.check().await.map(|()| files)
    }

    /// Whether the store answers.
    pub async fn check(&self) -> Result<()> {
        self.names("check").await.map(drop)
    }

    /// A new folder on this machine. What a killed process leaves, the next one removes.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(self.scratch.0.path())?)
    }

    /// Writes the file `name`. It exists only once the writer is shut down.
    pub fn writer(&self, parcel: &str, name: &str) -> BufWriter {
        BufWriter::with_capacity(self.store.clone(), key(parcel, name), PART_BYTES)
            .with_max_concurrency(1)
    }

    /// Copies the plain files of `folder` into `parcel`.
    pub async fn put_all(&self, parcel: &str, folder: &Path) -> Result<()> {
        let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        let copies = stream::iter(entries).map(|entry| async move {
            if entry.file_type()?.is_file() {
                let mut writer = self.writer(parcel, &entry.file_name().to_string_lossy());
                let mut file = tokio::fs::File::open(entry.path()).await?;
                tokio::io::copy(&mut file, &mut writer).await?;
                writer.shutdown().await?;
            }
            Ok(())
        });
        copies.buffer_unordered(ABREAST).try_collect().await
    }

    pub async fn get(
        &self,
        parcel: &str,
        name: &str,
        range: Option<GetRange>,
    ) -> Result<GetResult> {
        let options = GetOptions::default().with_range(range);
        match self.store.get_opts(&key(parcel, name), options).await {
            Err(object_store::Error::NotFound { .. }) => Err(IntakeError::NotFound),
            got => Ok(got?),
        }
    }

    pub async fn size(&self, parcel: &str, name: &str) -> Result<u64> {
        Ok(self.store.head(&key(parcel, name)).await?.size)
    }

    pub async fn names(&self, parcel: &str) -> Result<Vec<String>> {
        let found = self.store.list(Some(&Key::from(parcel)));
        let names = found.map_ok(|it| it.location.filename().unwrap_or_default().to_owned());
        Ok(names.try_collect().await?)
    }

    /// Copies the files `names` of `parcel` into `folder`.
    pub async fn fetch(&self, parcel: &str, names: Vec<String>, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        let copies = stream::iter(names).map(|name| async move {
            let mut chunks = self.get(parcel, &name, None).await?.into_stream();
            let mut file = tokio::fs::File::create(folder.join(&name)).await?;
            while let Some(chunk) = chunks.try_next().await? {
                file.write_all(&chunk).await?;
            }
            Ok(file.flush().await?)
        });
        copies.buffer_unordered(ABREAST).try_collect().await
    }

    async fn remove(&self, parcel: &str) -> Result<()> {
        let Some(local) = &self.local else {
            let found = self.store.list(Some(&Key::from(parcel)));
            let keys = found.map_ok(|it| it.location).boxed();
            let removed = self.store.delete_stream(keys);
            return Ok(removed.map_ok(drop).try_collect().await?);
        };
        // The store does not list the half-written files that a crash leaves.
        match tokio::fs::remove_dir_all(local.join(parcel)).await {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Removes a parcel that no transaction has kept. A failure leaves it for [`Self::sweep`].
    pub async fn abandon(&self, db: &Db, parcel: &str) {
        let unkept = "UPDATE parcels SET due = 0 WHERE id = $1 AND due IS NOT NULL";
        if db.run(sql!(unkept, parcel)).await.is_ok() {
            let _ = self.sweep(db).await;
        }
    }

    /// Removes the parcels that are due.
    pub async fn sweep(&self, db: &Db) -> Result<()> {
        let due = sql!("SELECT id FROM parcels WHERE due <= $1", now());
        for parcel in db.rows::<String>(due).await? {
            self.remove(&parcel).await?;
            (db.run(sql!("DELETE FROM parcels WHERE id = $1", parcel))).await?;
        }
        Ok(())
    }

    /// Removes the files of a deleted report, and what a job has written for it so far.
    pub async fn purge(&self, db: &Db, report: i64) -> Result<()> {
        let all = sql!("SELECT id FROM parcels WHERE report = $1", report);
        for parcel in db.rows::<String>(all).await? {
            self.remove(&parcel).await?;
        }
        self.sweep(db).await
    }
}

/// Names a new parcel.
pub async fn open_parcel(db: &Db, report: Option<i64>) -> Result<String> {
    let (parcel, due) = (secret::new(""), now() + WRITING_SECONDS);
    let insert = "INSERT INTO parcels (id, report, due) VALUES ($1, $2, $3)";
    db.run(sql!(insert, &parcel, report, due)).await?;
    Ok(parcel)
}

/// Keeps a written parcel, for as long as `report` if there is one.
pub async fn keep(tx: &mut Tx, parcel: &str, report: Option<i64>) -> Result<()> {
    let update = "UPDATE parcels SET due = NULL, report = $2 WHERE id = $1 AND due > $3";
    match tx.run(sql!(update, parcel, report, now())).await? {
        0 => Err(IntakeError::Storage("writing took too long".to_owned())),
        _ => Ok(()),
    }
}

/// Leaves a kept parcel to the next sweep.
pub async fn release(tx: &mut Tx, parcel: Option<&str>) -> Result<()> {
    let update = sql!("UPDATE parcels SET due = 0 WHERE id = $1", parcel);
    tx.run(update).await.map(drop)
}

fn key(parcel: &str, name: &str) -> Key {
    Key::from_iter([parcel, name])
}

fn bucket(url: &str) -> Result<Arc<dyn ObjectStore>> {
    let refuse = |why: &str| IntakeError::Setup(why.to_owned());
    let place = url.strip_prefix("s3://");
    let place = place.ok_or_else(|| refuse("--storage takes a URL such as s3://BUCKET/PREFIX"))?;
    let (name, prefix) = place.split_once('/').unwrap_or((place, ""));
    let builder = AmazonS3Builder::from_env().with_bucket_name(name);
    // Without keys, the client would go and ask the cloud's metadata address.
    (builder.get_config_value(&AmazonS3ConfigKey::AccessKeyId))
        .ok_or_else(|| refuse("S3 needs keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"))?;
    let retries = RetryConfig {
        max_retries: 3,
        retry_timeout: Duration::from_secs(10),
        ..RetryConfig::default()
    };
    let store = builder.with_retry(retries).build()?;
    Ok(Arc::new(PrefixStore::new(store, prefix)))
}

/// Makes and locks a folder in `parent`, and removes those that nobody holds.
fn own_scratch(parent: &Path) -> Result<(TempDir, File)> {
    let turn = File::open(parent)?;
    turn.lock()?;
    for path in fs::read_dir(parent)?.flatten().map(|entry| entry.path()) {
        if File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(path);
        }
    }
    let folder = tempfile::tempdir_in(parent)?;
    let held = File::open(folder.path())?;
    held.lock()?;
    Ok((folder, held))
}
