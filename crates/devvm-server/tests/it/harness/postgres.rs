//! Real PostgreSQL servers, on loopback and in scratch folders. Most tests of a run share one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::certificate::Certificate;
use super::sample::POSTGRES_PASSWORD;
use super::{Port, Program, wait_until};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Rust never drops a static. So a shell stops PostgreSQL and deletes its folder when its standard
/// input closes, which happens however the tests end.
const SUPERVISOR: &str = r#"
    "$1/postgres" -D data -p "$2" -h 127.0.0.1 -k '' -c fsync=off -c max_connections=500 \
    -c autovacuum=off -c full_page_writes=off 2>log &
    read -r _
    kill -QUIT $!
    wait
    rm -r "$PWD"
"#;

static RUNNING: LazyLock<Option<Postgres>> = LazyLock::new(|| Postgres::new(None));

pub struct Postgres {
    pub port: Port,
    programs: PathBuf,
    supervisor: Child,
}

/// Returns its URL, or `None` if PostgreSQL is not installed.
pub fn new_database() -> Option<String> {
    let postgres = RUNNING.as_ref()?;
    let name = format!("d{:08x}", rand::random::<u32>());
    run(&url_at(&postgres.port), &format!("CREATE DATABASE {name}"));
    Some(url_of(&postgres.port, &name))
}

pub fn run(url: &str, sql: &str) -> Vec<PgRow> {
    let work = async {
        let mut connection = PgConnection::connect(url).await.unwrap();
        let statements = sqlx::raw_sql(AssertSqlSafe(sql));
        let rows = statements.fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        rows
    };
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    // On a thread of its own, since the caller may be inside another runtime.
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| runtime.enable_all().build().unwrap().block_on(work));
        thread.join().unwrap()
    })
}

/// Of the database that every server starts with.
pub fn url_at(port: &Port) -> String {
    url_of(port, "postgres")
}

fn url_of(port: &Port, name: &str) -> String {
    format!(
        "postgres://devvm:{POSTGRES_PASSWORD}@{}/{name}",
        port.address
    )
}

pub fn dump(url: &str) -> String {
    let programs = &RUNNING.as_ref().unwrap().programs;
    let text = Program::other(programs.join("pg_dump"))
        .arg(url)
        .run()
        .text();
    // The lines for psql itself hold a random word.
    text.split_inclusive('\n')
        .filter(|line| !line.starts_with('\\'))
        .collect()
}

/// Debian keeps the server's programs off the PATH.
fn find_programs() -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten();
    let debians = versions.map(|version| version.path().join("bin/initdb"));
    let initdb = debians
        .filter(|path| path.exists())
        .max()
        .or(which::which("initdb").ok())?;
    Some(initdb.canonicalize().ok()?.parent()?.to_owned())
}

impl Postgres {
    /// `None` if PostgreSQL is not installed.
    pub fn new(tls: Option<&Certificate>) -> Option<Self> {
        let programs = find_programs()?;
        let folder = new_folder();
        write(&folder.join("password"), POSTGRES_PASSWORD);
        let mut initdb = command(&programs.join("initdb"), &folder);
        initdb.args(["data", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8"]);
        // SCRAM would hash the password 4096 times at each connection.
        initdb.args(["--username=devvm", "--auth=md5", "--pwfile=password"]);
        let output = initdb.output().unwrap();
        assert!(output.status.success(), "{output:?}");

        if let Some(Certificate { chain, key, .. }) = tls {
            write(
                &folder.join("data/server.crt"),
                &fs::read_to_string(chain).unwrap(),
            );
            write(
                &folder.join("data/server.key"),
                &fs::read_to_string(key).unwrap(),
            );
            write(&folder.join("data/postgresql.auto.conf"), "ssl = on");
        }
        Some(Self::start(programs, &folder))
    }

    /// A copy that follows this one by streaming replication.
    pub fn standby(&self) -> Self {
        let folder = new_folder();
        let mut copy = command(&self.programs.join("pg_basebackup"), &folder);
        copy.args([
            "--pgdata=data",
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync",
        ]);
        let output = copy
            .args(["--dbname", &url_at(&self.port)])
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        Self::start(self.programs.clone(), &folder)
    }

    fn start(programs: PathBuf, folder: &Path) -> Self {
        let port = Port::reserve();
        let number = port.number().to_string();
        let mut shell = command("sh".as_ref(), folder);
        shell
            .args(["-c", SUPERVISOR, "sh"])
            .arg(&programs)
            .arg(&number);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        // In a group of its own, it outlives a Ctrl-C long enough to clean up.
        let supervisor = shell.process_group(0).spawn().unwrap();
        let is_ready = || Program::other(programs.join("pg_isready"));
        wait_until(|| {
            is_ready()
                .args(&["-h", "127.0.0.1", "-p", &number])
                .run()
                .status
                == 0
        });
        Self {
            programs,
            port,
            supervisor,
        }
    }
}

/// It stops as in a crash.
impl Drop for Postgres {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.supervisor.wait();
    }
}

fn new_folder() -> PathBuf {
    let folder = tempfile::Builder::new().prefix("devvm-postgres-").tempdir();
    let folder = folder.unwrap().keep();
    hand_over(&folder);
    folder
}

pub(super) fn write(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    hand_over(path);
}

pub(super) fn hand_over(path: &Path) {
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

pub(super) fn command(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}
