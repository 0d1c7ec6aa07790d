//! Headless Firefox, driven over its Marionette port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::eventually;

pub struct Firefox {
    process: Child,
    connection: Option<BufReader<TcpStream>>,
    profile: TempDir,
}

impl Firefox {
    pub fn open(page: &Path, downloads: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let preferences = [
            ("marionette.port", json!(0)),
            ("browser.download.folderList", json!(2)),
            ("browser.download.dir", json!(downloads)),
            ("browser.download.alwaysOpenPanel", json!(false)),
            ("network.dns.disabled", json!(true)),
            ("network.proxy.type", json!(0)),
            ("network.connectivity-service.enabled", json!(false)),
            ("network.captive-portal-service.enabled", json!(false)),
        ];
        let lines = preferences.map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
        std::fs::write(profile.path().join("user.js"), lines.concat()).unwrap();
        let process = Command::new("firefox-esr")
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile.path())
            .env("HOME", profile.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut firefox = Self { process, connection: None, profile };
        eventually("Firefox listens", || {
            let port = std::fs::read_to_string(firefox.profile.path().join("MarionetteActivePort"));
            let port = port.ok().and_then(|port| port.trim().parse::<u16>().ok());
            firefox.connection =
                port.and_then(|port| TcpStream::connect(("127.0.0.1", port)).ok()).map(BufReader::new);
            firefox.connection.is_some()
        });
        firefox.receive();
        firefox.call("NewSession", json!({}));
        firefox.call("Navigate", json!({"url": format!("file://{}", page.display())}));
        firefox
    }

    fn receive(&mut self) -> Value {
        let (connection, mut length) = (self.connection.as_mut().unwrap(), Vec::new());
        connection.read_until(b':', &mut length).unwrap();
        let length = String::from_utf8(length).unwrap().trim_end_matches(':').parse().expect("Firefox ended");
        serde_json::from_reader(connection.take(length)).unwrap()
    }

    pub fn call(&mut self, command: &str, parameters: Value) -> Value {
        let request = json!([0, 1, format!("WebDriver:{command}"), parameters]).to_string();
        let framed = format!("{}:{request}", request.len());
        self.connection.as_mut().unwrap().get_mut().write_all(framed.as_bytes()).unwrap();
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{request}: {}", reply[2]);
        reply[3]["value"].take()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
