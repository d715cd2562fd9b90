//! One real PostgreSQL for all tests of a run, on loopback and in a scratch folder.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::sample::POSTGRES_PASSWORD;
use super::{Port, Program, wait_until};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Rust never drops a static. So a shell stops PostgreSQL and deletes its folder when its standard
/// input closes, which happens however the tests end.
const SUPERVISOR: &str = r#"
    "$1/postgres" -D data -p "$2" -h 127.0.0.1 -k '' -c fsync=off -c max_connections=500 2>log &
    read -r _
    kill -QUIT $!
    wait
    rm -r "$PWD"
"#;

static RUNNING: LazyLock<Option<Postgres>> = LazyLock::new(|| find_programs().map(Postgres::start));

struct Postgres {
    programs: PathBuf,
    port: Port,
    _supervisor: Child,
}

/// Returns its URL, or `None` if PostgreSQL is not installed.
pub fn new_database() -> Option<String> {
    let postgres = RUNNING.as_ref()?;
    let name = format!("d{:08x}", rand::random::<u32>());
    run(
        &postgres.url("postgres"),
        &format!("CREATE DATABASE {name}"),
    );
    Some(postgres.url(&name))
}

pub fn run(url: &str, sql: &str) -> Vec<PgRow> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build().unwrap().block_on(async {
        let mut connection = PgConnection::connect(url).await.unwrap();
        let statements = sqlx::raw_sql(AssertSqlSafe(sql));
        let rows = statements.fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        rows
    })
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
    fn start(programs: PathBuf) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("devvm-postgres-")
            .tempdir()
            .unwrap()
            .keep();
        fs::write(folder.join("password"), POSTGRES_PASSWORD).unwrap();
        if rustix::process::geteuid().is_root() {
            for path in [&folder, &folder.join("password")] {
                std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }

        let mut initdb = command(&programs.join("initdb"), &folder);
        initdb.args(["data", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8"]);
        initdb.args(["--username=devvm", "--auth=password", "--pwfile=password"]);
        let output = initdb.output().unwrap();
        assert!(output.status.success(), "{output:?}");

        let port = Port::reserve();
        let number = port.number().to_string();
        let mut shell = command("sh".as_ref(), &folder);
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
            _supervisor: supervisor,
        }
    }

    fn url(&self, name: &str) -> String {
        format!(
            "postgres://devvm:{POSTGRES_PASSWORD}@{}/{name}",
            self.port.address
        )
    }
}

fn command(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}
