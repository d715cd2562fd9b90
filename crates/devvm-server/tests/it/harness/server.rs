//! The server as its operator has it: a folder, the `devvm-server` commands, and the running
//! server.
//!
//! It runs inside the test's process, on a clock that the test moves. The commands are processes of
//! their own, and keep the system's time.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use devvm_protocol::ServiceKey;
use devvm_server::app::{MasterAccess, NewSettings, Registry, setup};
use devvm_server::clock::Clock;
use devvm_server::masters::MasterWatch;
use devvm_server::server::{self, Listeners};
use devvm_server::settings::Folder;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::program::Running;
use super::sample::{RECIPE_KEY, by_id, enrolment};
use super::{Answer, Master, Output, Port, Program, Request, files, log, wait_for, wait_until};

pub struct Server {
    pub folder: PathBuf,
    pub port: Port,
    pub url: String,
    /// The service key of the group `linux-dev-vm`.
    pub key: String,
    pub clock: Clock,
    running: Mutex<Option<InProcess>>,
}

struct InProcess {
    registry: Arc<Registry>,
    server: Arc<server::Server>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<devvm_local::Result<()>>,
    runtime: Runtime,
}

impl Server {
    /// Makes the folder as `devvm-server init` does, once Salt has answered it.
    pub fn init(folder: PathBuf, master: &Master) -> Self {
        let mut server = Self::in_folder(folder);
        let config_dir = master.root.join("etc/salt");
        let settings = NewSettings {
            url: server.url.parse().unwrap(),
            listen: server.port.address,
            tls: None,
            masters: vec!["127.0.0.1".parse().unwrap()],
            access: MasterAccess::Files {
                config_dir,
                master: Box::new(master.options()),
            },
        };
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let folder = Folder::new(server.folder.clone());
        let key = runtime.block_on(setup::create(&folder, &settings)).unwrap();
        server.key = key.expose().to_owned();
        server
    }

    /// For a folder that is filled in another way. Its settings must name `port`.
    pub fn in_folder(folder: PathBuf) -> Self {
        let port = Port::reserve();
        let url = port.url();
        let clock = Clock::default();
        super::wait::hurry_while_waiting(&clock);
        Self {
            folder,
            port,
            url,
            key: String::new(),
            clock,
            running: None.into(),
        }
    }

    pub fn start(&self) {
        let log_path = self.log_path();
        log::send_this_thread_to(&log_path);
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(2).enable_all();
        builder.on_thread_start(move || log::send_this_thread_to(&log_path));
        let runtime = builder.build().unwrap();

        let folder = Folder::new(self.folder.clone());
        let registry = runtime
            .block_on(Registry::open(&folder, self.clock.clone()))
            .unwrap();
        let registry = Arc::new(registry);
        let listeners = runtime
            .block_on(Listeners::bind(&registry.settings()))
            .unwrap();
        let server = Arc::new(
            runtime
                .block_on(server::Server::start(
                    registry.clone(),
                    MasterWatch::default(),
                ))
                .unwrap(),
        );

        let (stop, stopped) = oneshot::channel();
        let serving = server.clone();
        let task = runtime.spawn(async move {
            serving
                .run(listeners, async { stopped.await.unwrap_or_default() })
                .await
        });
        *self.running.lock().unwrap() = Some(InProcess {
            registry,
            server,
            stop,
            task,
            runtime,
        });
    }

    pub fn stop(&self) {
        let Some(InProcess {
            registry,
            server,
            stop,
            task,
            runtime,
        }) = self.running.lock().unwrap().take()
        else {
            return;
        };
        drop(stop);
        runtime.block_on(task).unwrap().unwrap();
        runtime.block_on(registry.close());
        drop((server, runtime));
        // A program that another test is starting holds copies of our files until it has started.
        let lock = Folder::new(self.folder.clone()).serving_lock();
        wait_for(|| devvm_local::file::try_lock(&lock).unwrap())
            .unlock()
            .unwrap();
        wait_until(|| !self.port.is_open());
    }

    pub fn restart(&self) {
        self.stop();
        self.start();
    }

    /// Stops the server, lets `time` pass on its clock, and starts it again.
    pub fn restart_after(&self, time: &str) {
        self.stop();
        self.clock.advance(time.parse().unwrap());
        self.start();
    }

    /// Runs the real `devvm-server serve` in its place, for what only a process of its own can
    /// show.
    pub fn serve_as_program(&self, launcher: &[&str]) -> Running {
        self.stop();
        let serve = Program::launched_by(launcher, "devvm-server").args(&["serve", "--dir"]);
        let running = serve.arg(&self.folder).spawn(log::open(&self.log_path()));
        wait_until(|| self.port.is_open());
        self.get("/healthz").send();
        running
    }

    /// As from off the VPN: during `work`, its port takes connections and nothing ever answers.
    pub fn while_silent(&self, work: impl FnOnce()) {
        self.stop();
        let _listener = self.port.listen();
        work();
    }

    pub fn pin(&self) -> String {
        let key: ServiceKey = self.key.parse().unwrap();
        key.server().unwrap().to_string()
    }

    pub fn log_path(&self) -> PathBuf {
        self.folder.with_extension("log")
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log_path()).unwrap()
    }

    pub fn settings_path(&self) -> PathBuf {
        self.folder.join("server.toml")
    }

    /// Changes server.toml, and does not tell the server.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        files::replace_in(&self.settings_path(), old, new);
    }

    /// Has the server read server.toml again. Returns what it logs of that.
    pub fn reload(&self) -> String {
        let earlier = self.log().len();
        log::send_this_thread_to(&self.log_path());
        let running = self.running.lock().unwrap();
        let InProcess {
            server, runtime, ..
        } = running.as_ref().expect("the server is stopped");
        runtime.block_on(server.reload());
        self.log().split_off(earlier)
    }

    #[track_caller]
    pub fn change(&self, old: &str, new: &str) {
        self.edit(old, new);
        let verdict = self.reload();
        assert!(verdict.contains("reloaded"), "{verdict}");
    }

    pub fn command(&self, args: &[&str]) -> Program {
        Program::new("devvm-server")
            .env("SUDO_USER", "ops")
            .args(args)
            .arg("--dir")
            .arg(&self.folder)
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    /// Adds lines to the table of the first group, and has the server take them.
    #[track_caller]
    pub fn set_in_group(&self, lines: &str) {
        let table = "[groups.linux-dev-vm]\n";
        self.change(table, &format!("{table}{lines}\n"));
    }

    /// Returns the new group's service key.
    pub fn add_group(&self, name: &str) -> String {
        let text = fs::read_to_string(self.settings_path()).unwrap();
        let table = format!("[groups.{name}]\nprefix = \"{name}-\"");
        fs::write(self.settings_path(), format!("{text}\n{table}\n")).unwrap();
        assert!(self.reload().contains("reloaded"));
        self.run(&["key", "add", name]).text()
    }

    /// Returns another service key of the first group.
    pub fn add_key(&self, options: &[&str]) -> String {
        self.command(&["key", "add", "linux-dev-vm"])
            .args(options)
            .run()
            .text()
    }

    /// As an operator does who moves from the webhook recipe.
    pub fn turn_on_the_hook(&self) {
        self.change("hook = false", "hook = true");
        self.command(&["key", "add", "linux-dev-vm", "--import"])
            .stdin(RECIPE_KEY)
            .run()
            .ok();
    }

    /// The VMs that are not removed, by id.
    pub fn vms(&self) -> BTreeMap<String, Value> {
        by_id(self.run(&["vm", "list", "--json"]).rows())
    }

    pub fn all_vms(&self) -> BTreeMap<String, Value> {
        by_id(self.run(&["vm", "list", "--json", "--all"]).rows())
    }

    pub fn wait_for_state(&self, id: &str, state: &str) {
        wait_until(|| self.all_vms()[id]["state"] == state);
    }

    pub fn audit(&self, options: &[&str]) -> Vec<Value> {
        self.command(&["audit", "--json"])
            .args(options)
            .run()
            .rows()
    }

    pub fn get(&self, path: &str) -> Request {
        self.request("GET", path)
    }

    pub fn post(&self, path: &str) -> Request {
        self.request("POST", path)
    }

    pub fn delete(&self, path: &str) -> Request {
        self.request("DELETE", path)
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(self.port.address, &self.folder.join("ca.pem"), method, path)
    }

    pub fn enrol(&self, credential: &str, body: &Value) -> Answer {
        self.post("/v1/vms").bearer(credential).json(body).send()
    }

    /// `vm` is the body with which it enrolled.
    pub fn report(&self, vm: &Value, report: &Value) -> Answer {
        let token = vm["vm_token"].as_str().unwrap();
        self.post("/v1/vm/report").bearer(token).json(report).send()
    }

    /// Enrols a VM, and has it send this report. Returns its id.
    pub fn enrol_reporting(&self, credential: &str, report: &Value) -> String {
        let vm = enrolment();
        self.enrol(credential, &vm).ok();
        self.report(&vm, report).ok();
        vm["id"].as_str().unwrap().to_owned()
    }

    /// Returns the token of a new login.
    pub fn log_in(&self, key: &str) -> String {
        self.post("/v1/logins")
            .bearer(key)
            .json(&json!({ "owner": "dev" }))
            .send()
            .field("token")
    }

    /// Signs in as the page's script does. Returns the `Cookie` header's value.
    pub fn sign_in(&self, link: &str) -> String {
        let (_, token) = link.split_once('#').unwrap();
        let answer = self.post("/v1/page-sessions").bearer(token).send().ok();
        answer.headers["set-cookie"]
            .split("; ")
            .next()
            .unwrap()
            .to_owned()
    }

    pub fn page(&self, cookie: &str, path: &str) -> Answer {
        self.get(path).header("Cookie", cookie).send()
    }

    /// What the form at `path` would send.
    #[track_caller]
    pub fn form_body(&self, cookie: &str, path: &str) -> String {
        let html = self.page(cookie, path).ok().body;
        let (_, rest) = html.split_once("name=\"form_token\" value=\"").unwrap();
        format!("form_token={}", rest.split('"').next().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!(
                "The server's log:\n{}",
                fs::read_to_string(self.log_path()).unwrap_or_default()
            );
        }
    }
}
