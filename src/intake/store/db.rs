//! One way to ask SQLite and PostgreSQL. Columns are BIGINT or TEXT, and rows arrive through serde.

use std::path::Path;
use std::time::Duration;

use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{
    AssertSqlSafe, Column, Connection, PgPool, Postgres, Row, SqlSafeStr, Sqlite, SqlitePool,
    Transaction, TypeInfo, ValueRef,
};

use crate::intake::error::{IntakeError, Result};

/// How long a request waits for a connection before it is told to try again.
const PATIENCE: Duration = Duration::from_secs(10);
const CONNECTIONS: u32 = 8;

/// A value for one of a statement's `$N`.
pub enum Arg {
    Int(Option<i64>),
    Text(Option<String>),
}

macro_rules! arg_from {
    ($($type:ty => |$it:ident| $arg:expr),*) => {$(
        impl From<$type> for Arg {
            fn from($it: $type) -> Self {
                $arg
            }
        }
    )*};
}

arg_from!(
    i64 => |it| Self::Int(Some(it)),
    Option<i64> => |it| Self::Int(it),
    // PostgreSQL refuses text that holds a NUL.
    Option<&str> => |it| Self::Text(it.map(|text| text.replace('\0', ""))),
    &str => |it| Some(it).into(),
    &String => |it| it.as_str().into(),
    String => |it| it.as_str().into()
);

/// A statement. Its text is put together from literals only; all values are arguments.
pub struct Sql {
    text: String,
    args: Vec<Arg>,
}

/// `sql!("SELECT .. WHERE id = $1", id)`.
macro_rules! sql {
    ($text:expr $(, $arg:expr)* $(,)?) => {
        $crate::intake::store::db::Sql::new($text, vec![$($arg.into()),*])
    };
}
pub(crate) use sql;

impl Sql {
    pub fn new(text: &'static str, args: Vec<Arg>) -> Self {
        let text = text.to_owned();
        Self { text, args }
    }

    /// Appends `text`.
    pub fn push(&mut self, text: &'static str) {
        self.text.push_str(text);
    }

    /// Appends `text`, whose `?` stands for `arg`.
    pub fn push_with(&mut self, text: &'static str, arg: impl Into<Arg>) {
        self.args.push(arg.into());
        self.text += &text.replace('?', &format!("${}", self.args.len()));
    }
}

macro_rules! bound {
    ($sql:expr) => {{
        let Sql { text, args } = $sql;
        let query = sqlx::query(AssertSqlSafe(text));
        args.into_iter().fold(query, |query, arg| match arg {
            Arg::Int(number) => query.bind(number),
            Arg::Text(text) => query.bind(text),
        })
    }};
}

macro_rules! fetch {
    ($query:expr, $executor:expr) => {{
        let mut values = Vec::new();
        for row in $query.fetch_all($executor).await? {
            let mut fields = Map::new();
            for (index, column) in row.columns().iter().enumerate() {
                let raw = row.try_get_raw(index)?;
                let value = match (raw.is_null(), raw.type_info().name().contains("INT")) {
                    (true, _) => Value::Null,
                    (false, true) => row.try_get::<i64, _>(index)?.into(),
                    (false, false) => row.try_get::<String, _>(index)?.into(),
                };
                fields.insert(column.name().to_owned(), value);
            }
            values.push(fields);
        }
        values
    }};
}

/// A row of one column reads as that column's value; any other as a struct.
fn typed<T: DeserializeOwned>(rows: Vec<Map<String, Value>>) -> Result<Vec<T>> {
    let read = |row: Map<String, Value>| match row.len() {
        1 => serde_json::from_value(row.into_values().next().unwrap_or_default()),
        _ => serde_json::from_value(Value::Object(row)),
    };
    Ok(rows.into_iter().map(read).collect::<Result<_, _>>()?)
}

#[derive(Clone)]
pub enum Db {
    /// Writers queue for one connection, which is fairer and quicker than SQLite's own waiting.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
    },
    Postgres(PgPool),
}

/// A transaction. Its holder must not begin another: SQLite has one writer.
pub enum Tx {
    Sqlite(Transaction<'static, Sqlite>),
    Postgres(Transaction<'static, Postgres>),
}

impl Db {
    /// PostgreSQL at `url`, or else SQLite in `folder`, with every migration applied.
    pub async fn open(folder: &Path, url: Option<&str>) -> Result<Self> {
        match url {
            None => Self::open_sqlite(folder).await,
            Some(url) if url.starts_with("postgres") => Self::open_postgres(url).await,
            Some(_) => Err(IntakeError::Setup(
                "--database takes a postgres:// URL; leave it out for SQLite".to_owned(),
            )),
        }
    }

    async fn open_sqlite(folder: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(folder.join("reenact.sqlite"))
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("secure_delete", "ON")
            .busy_timeout(PATIENCE);
        let pool = || SqlitePoolOptions::new().acquire_timeout(PATIENCE);
        // On a full disk SQLite ends a transaction by itself, and sqlx believes it is still open.
        let writer = (pool().max_connections(1))
            .before_acquire(|it, _| Box::pin(std::future::ready(Ok(!it.is_in_transaction()))))
            .connect_with(options.clone())
            .await?;
        // Not `SqliteStorage::setup`, which turns off syncing to the disk.
        SqliteStorage::migrations().run(&writer).await?;
        let search = include_str!("../migrations/2_search.sqlite.sql");
        (migrations("INTEGER PRIMARY KEY AUTOINCREMENT", search).run(&writer)).await?;
        let readers = (pool()
            .max_connections(CONNECTIONS)
            .test_before_acquire(false))
        .connect_lazy_with(options.pragma("query_only", "ON"));
        Ok(Self::Sqlite { readers, writer })
    }

    async fn open_postgres(url: &str) -> Result<Self> {
        let options = PgPoolOptions::new().acquire_timeout(PATIENCE);
        let pool = options.max_connections(CONNECTIONS).connect(url).await?;
        PostgresStorage::setup(&pool).await?;
        let search = include_str!("../migrations/2_search.postgres.sql");
        (migrations("BIGSERIAL PRIMARY KEY", search).run(&pool)).await?;
        Ok(Self::Postgres(pool))
    }

    /// `sqlite` or `postgres`, whichever this database speaks.
    pub fn dialect<T>(&self, sqlite: T, postgres: T) -> T {
        match self {
            Self::Sqlite { .. } => sqlite,
            Self::Postgres(_) => postgres,
        }
    }

    /// Only reads.
    pub async fn rows<T: DeserializeOwned>(&self, sql: Sql) -> Result<Vec<T>> {
        typed(self.fetch(sql).await?)
    }

    async fn fetch(&self, sql: Sql) -> Result<Vec<Map<String, Value>>> {
        Ok(match self {
            Self::Sqlite { readers, .. } => fetch!(bound!(sql), readers),
            // A remembered plan that suits a common word is slow for a rare one.
            Self::Postgres(pool) => fetch!(bound!(sql).persistent(false), pool),
        })
    }

    pub async fn row<T: DeserializeOwned>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.rows(sql).await?.into_iter().next())
    }

    /// Runs one statement that writes, and counts the rows that it changed.
    pub async fn run(&self, sql: Sql) -> Result<u64> {
        let mut tx = self.begin().await?;
        let count = tx.run(sql).await?;
        tx.commit().await.map(|()| count)
    }

    pub async fn begin(&self) -> Result<Tx> {
        Ok(match self {
            Self::Sqlite { writer, .. } => Tx::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres(pool) => Tx::Postgres(pool.begin().await?),
        })
    }

    /// Empties SQLite's log, which still holds what was deleted.
    pub async fn forget_deleted(&self) -> Result<()> {
        if let Self::Sqlite { writer, .. } = self {
            (sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(writer)).await?;
        }
        Ok(())
    }
}

impl Tx {
    pub async fn rows<T: DeserializeOwned>(&mut self, sql: Sql) -> Result<Vec<T>> {
        typed(self.fetch(sql).await?)
    }

    async fn fetch(&mut self, sql: Sql) -> Result<Vec<Map<String, Value>>> {
        Ok(match self {
            Self::Sqlite(tx) => fetch!(bound!(sql), &mut **tx),
            Self::Postgres(tx) => fetch!(bound!(sql), &mut **tx),
        })
    }

    pub async fn row<T: DeserializeOwned>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.rows(sql).await?.into_iter().next())
    }

    /// The row that `sql` must give.
    pub async fn one<T: DeserializeOwned>(&mut self, sql: Sql) -> Result<T> {
        self.row(sql).await?.ok_or(IntakeError::NotFound)
    }

    /// Counts the rows that `sql` changed.
    pub async fn run(&mut self, sql: Sql) -> Result<u64> {
        Ok(match self {
            Self::Sqlite(tx) => bound!(sql).execute(&mut **tx).await?.rows_affected(),
            Self::Postgres(tx) => bound!(sql).execute(&mut **tx).await?.rows_affected(),
        })
    }

    pub async fn commit(self) -> Result<()> {
        Ok(match self {
            Self::Sqlite(tx) => tx.commit().await,
            Self::Postgres(tx) => tx.commit().await,
        }?)
    }
}

/// The versions of the schema. A released one never changes: add another.
fn migrations(serial_key: &str, search: &str) -> Migrator {
    let tables = include_str!("../migrations/1_tables.sql").replace("SERIAL_KEY", serial_key);
    let versions = (1..).zip([("tables", tables), ("search", search.to_owned())]);
    let versions = versions.map(|(version, (name, text))| {
        let text = AssertSqlSafe(text).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, text, false)
    });
    let mut migrator = Migrator::with_migrations(versions.collect());
    // apalis has the usual table.
    migrator.dangerous_set_table_name("reenact_migrations");
    migrator
}
