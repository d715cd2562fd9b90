//! A Salt master's folders and open ports, with no Salt behind them. The server only reads and
//! writes files there. That real Salt honours those files is shown by the tests in /tests.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;

use devvm_server::salt::MasterOptions;
use serde_json::json;

use super::{Port, sample};

const KEY_FOLDERS: [&str; 4] = [
    "minions",
    "minions_pre",
    "minions_rejected",
    "minions_denied",
];

pub struct Master {
    pub root: PathBuf,
    pub pki_dir: PathBuf,
    pub cache_dir: PathBuf,
    pub ret_port: Port,
    pub publish_port: Port,
    _listeners: [TcpListener; 2],
}

impl Master {
    pub fn new(root: PathBuf) -> Self {
        let pki_dir = root.join("etc/salt/pki/master");
        let cache_dir = root.join("var/cache/salt/master");
        for name in KEY_FOLDERS {
            fs::create_dir_all(pki_dir.join(name)).unwrap();
        }
        fs::create_dir_all(&cache_dir).unwrap();
        fs::write(pki_dir.join("master.pub"), sample::rsa_public_key(3072)).unwrap();

        let ret_port = Port::reserve();
        let publish_port = Port::reserve();
        let listeners = [ret_port.listen(), publish_port.listen()];
        Self {
            root,
            pki_dir,
            cache_dir,
            ret_port,
            publish_port,
            _listeners: listeners,
        }
    }

    /// What Salt would tell `devvm-server init`.
    pub fn options(&self) -> MasterOptions {
        let options = json!({
            "id": "hq",
            "pki_dir": self.pki_dir,
            "cachedir": self.cache_dir,
            "ret_port": self.ret_port.number(),
            "publish_port": self.publish_port.number(),
            "rotate_aes_key": true,
            "preserve_minion_cache": false,
            "sign_pub_messages": true,
            "master_sign_key_name": "master_sign",
        });
        serde_json::from_value(options).unwrap()
    }

    /// The accepted ids, sorted.
    pub fn keys(&self) -> Vec<String> {
        self.keys_in("minions")
    }

    pub fn keys_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.pki_dir.join(folder)).unwrap();
        sample::sorted(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()))
    }

    pub fn key_path(&self, id: &str) -> PathBuf {
        self.pki_dir.join("minions").join(id)
    }

    pub fn put_key(&self, folder: &str, id: &str, pem: &str) {
        fs::write(self.pki_dir.join(folder).join(id), pem).unwrap();
    }

    pub fn delete_key(&self, id: &str) {
        fs::remove_file(self.key_path(id)).unwrap();
    }

    /// The file by which a new AES key is asked for.
    pub fn rotation_request(&self) -> PathBuf {
        self.cache_dir.join(".dfn")
    }

    /// Every key of every kind, by its path in the key folder.
    pub fn key_files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for folder in KEY_FOLDERS {
            for id in self.keys_in(folder) {
                let name = format!("{folder}/{id}");
                let text = fs::read_to_string(self.pki_dir.join(&name)).unwrap();
                files.insert(name, text);
            }
        }
        files
    }

    /// Fails if `work` changes any key.
    #[track_caller]
    pub fn unchanged_by(&self, work: impl FnOnce()) {
        let before = self.key_files();
        work();
        assert_eq!(self.key_files(), before);
    }
}
