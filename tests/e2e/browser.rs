//! Headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{eventually, is_root};

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    pages: usize,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe";
        let mut process = Command::new("sh")
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 >/dev/null 2>&1 </dev/null", "sh"])
            .args(flags.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // Chromium does not start as root otherwise.
            .args(is_root().then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            replies,
            session: Value::Null,
            calls: 0,
            pages: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))
            ["sessionId"]
            .take();
        for domain in ["Runtime.enable", "Network.enable", "Log.enable"] {
            browser.call(domain, json!({}));
        }
        browser.visit(page, "");
        browser
    }

    /// Loads a page afresh. `view` is the end of its address, from the `#`.
    pub fn visit(&mut self, page: &Path, view: &str) {
        self.load("Page.navigate", json!({"url": format!("file://{}{view}", page.display())}));
    }

    pub fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    fn load(&mut self, method: &str, parameters: Value) {
        self.evaluate("window.isOld = true");
        self.call(method, parameters);
        self.pages += 1;
        self.until("!window.isOld && location.protocol + document.readyState == 'file:complete'");
    }

    pub fn until(&mut self, condition: &str) {
        eventually(condition, || self.evaluate(condition) == true);
    }

    #[track_caller]
    pub fn holds(&mut self, condition: &str) {
        assert_eq!(self.evaluate(condition), true, "{condition}");
    }

    /// The text of all that a selector finds has this in it.
    #[track_caller]
    pub fn shows(&mut self, selector: &str, wanted: &str) {
        let found = self.texts(selector).join("\n");
        assert!(found.contains(wanted), "{selector} lacks {wanted:?}: {found}\n{:?}", self.troubles());
    }

    /// Clicks the first match whose text has `label` in it.
    #[track_caller]
    pub fn click(&mut self, selector: &str, label: &str) {
        self.holds(&format!(
            "[...document.querySelectorAll({selector:?})].find(node => node.textContent.includes({label:?})).click(), true"
        ));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn close_dialog(&mut self) {
        self.press("Escape");
        self.until("!location.hash.includes('open=') && !document.querySelector('dialog').open");
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": parameters});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut message: Value =
                serde_json::from_slice(bytes.strip_suffix(b"\0").expect("Chromium ended")).unwrap();
            if message["id"] == self.calls {
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))["result"]["value"].take()
    }

    /// The text of everything that a selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(
            self.evaluate(&format!(
                "[...document.querySelectorAll({selector:?})].map(node => node.textContent)"
            )),
        )
        .unwrap()
    }

    pub fn focus(&mut self, selector: &str) {
        assert_eq!(
            self.evaluate(&format!("document.querySelector({selector:?}).focus(), true")),
            true,
            "{selector}"
        );
    }

    pub fn press(&mut self, key: &str) {
        let codes = [
            ("Tab", 9),
            ("Enter", 13),
            ("Escape", 27),
            ("ArrowUp", 38),
            ("ArrowRight", 39),
            ("ArrowDown", 40),
        ];
        let code = codes.iter().find(|known| known.0 == key).unwrap().1;
        for kind in ["keyDown", "keyUp"] {
            let text = if key == "Enter" { "\r" } else { "" };
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Script errors, refusals by the page's policy, and requests for anything but the pages themselves.
    pub fn troubles(&self) -> Vec<&Value> {
        let of = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        of("Runtime.exceptionThrown")
            .chain(of("Log.entryAdded"))
            .chain(of("Network.requestWillBeSent").skip(self.pages))
            .collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium exits when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
