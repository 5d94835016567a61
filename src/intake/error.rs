//! Why a request or a job failed.

use std::io;

pub type Result<T, E = IntakeError> = std::result::Result<T, E>;

/// Why the service could not do something. The first five are never shown to a client.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum IntakeError {
    #[error("the database failed ({0}); check that it runs and has free space")]
    Database(String),
    #[error("the file store failed ({0}); check that it can be reached and has free space")]
    Storage(String),
    #[error("a local file failed ({0}); check the data folder and its free space")]
    Io(String),
    #[error("a stored value cannot be read ({0}); run the same version everywhere")]
    Corrupt(String),
    /// The options are wrong, or something that they need is missing.
    #[error("{0}")]
    Setup(String),
    #[error("sign in, or send a valid token as `Authorization: Bearer TOKEN`")]
    Anonymous,
    #[error("{0}")]
    Forbidden(&'static str),
    /// It does not exist, or the caller may not know that it does.
    #[error("there is nothing here; it may have been deleted")]
    NotFound,
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Conflict(String),
    #[error("this is larger than the limit of {} MB; send a smaller one", .0.div_ceil(1_000_000))]
    TooLarge(u64),
    #[error("this is not a video; send an MP4, MOV, WebM, MKV or GIF file")]
    NotVideo,
    #[error("too many uploads; try again in {} min", .0.div_ceil(60))]
    TooMany(u64),
}

macro_rules! caused_by {
    ($($cause:ty => $variant:ident),*) => {$(
        impl From<$cause> for IntakeError {
            fn from(cause: $cause) -> Self {
                Self::$variant(cause.to_string())
            }
        }
    )*};
}

caused_by!(
    sqlx::Error => Database,
    sqlx::migrate::MigrateError => Database,
    apalis_sqlite::Error => Database,
    apalis_postgres::Error => Database,
    object_store::Error => Storage,
    io::Error => Io,
    tokio::task::JoinError => Io,
    serde_json::Error => Corrupt
);
