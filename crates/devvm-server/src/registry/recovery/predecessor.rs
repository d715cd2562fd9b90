//! The registry that a restore replaces. It is kept, whatever state it is in.

use std::path::{Path, PathBuf};

use devvm_local::{Context, Failure, Result, file};
use jiff::Timestamp;

use crate::clock::Clock;
use crate::folder::{DATABASE, Folder, copy_sqlite, sqlite_files};
use crate::registry::Registry;
use crate::registry::access::Operator;
use crate::settings::{Database, Settings};
use crate::store::Store;

pub struct Predecessor {
    /// The folder in which it is kept, unless there was nothing to keep.
    pub place: Option<PathBuf>,
    /// A whole copy in SQLite, or why there can be none.
    pub copy: Result<PathBuf>,
}

impl Predecessor {
    pub async fn set_aside(
        folder: &Folder,
        settings: &Settings,
        operator: &Operator,
    ) -> Result<Self> {
        let moment = Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S%.3f");
        let place = folder.replaced().join(moment.to_string());
        let Some(why) = why_unreadable(settings).await? else {
            let copy = copy(folder, &place, operator).await?;
            return Ok(Self {
                place: Some(place),
                copy: Ok(copy),
            });
        };
        if let Database::Sqlite(path) = &settings.database {
            move_files(path, &place)?;
        }
        Ok(Self {
            place: place.exists().then_some(place),
            copy: Err(why),
        })
    }
}

async fn why_unreadable(settings: &Settings) -> Result<Option<Failure>> {
    let (database, master) = (&settings.database, settings.salt.name.as_str());
    if database.is_shared() {
        // Only an empty one counts. A PostgreSQL that fails may just be away, with all its rows.
        let store = Store::create(database, master).await?;
        let is_empty = async { store.read().await?.is_empty().await }.await;
        store.close().await;
        let empty = || Failure::new(format_args!("{database} holds no registry"));
        return Ok(is_empty.map_err(Failure::new)?.then(empty));
    }
    let check = async {
        let store = Store::open(database, master).await?;
        let verdict = store.check_is_whole().await;
        store.close().await;
        verdict
    };
    Ok(check.await.err())
}

async fn copy(folder: &Folder, place: &Path, operator: &Operator) -> Result<PathBuf> {
    let registry = Registry::open(folder, Clock::default()).await?;
    let path = place.join(DATABASE);
    let work = async {
        registry.check_no_other_server_runs().await?;
        file::make_folder(place, 0o700)?;
        let copy = Database::Sqlite(path.clone());
        let copied = registry.copy_into(operator, &copy).await;
        copied.context("cannot copy the registry that is to be replaced")
    };
    let outcome = work.await;
    registry.close().await;
    outcome.map(|()| path)
}

/// They are copied and not renamed, since the database may be on another disk than the folder.
fn move_files(database: &Path, place: &Path) -> Result<()> {
    copy_sqlite(database, place)?;
    sqlite_files(database)
        .iter()
        .try_for_each(|path| file::remove(path))
}
