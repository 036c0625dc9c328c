//! Drives a browser's one tab. Chromium speaks its DevTools protocol and Firefox speaks WebDriver BiDi,
//! so neither needs a driver program. Both protocols send the same kind of JSON over a WebSocket.

use std::net::{Ipv4Addr, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, WebSocket};

use super::Browser;

/// A page answers between its frames, and compiling a large game holds those up.
const TIME_TO_ANSWER: Duration = Duration::from_secs(90);
const WINDOW: (u32, u32) = (1280, 720);

pub(super) struct Tab {
    browser: Browser,
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// Chromium's session with the tab, or Firefox's name for it.
    id: Value,
}

impl Tab {
    /// Opens a tab in the browser that listens at `port` and `path`. It runs `script` before those of any page.
    pub fn open(browser: Browser, port: u16, path: &str, script: &str) -> Result<Self, String> {
        let stream =
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).map_err(|it| it.to_string())?;
        stream
            .set_read_timeout(Some(TIME_TO_ANSWER))
            .map_err(|it| it.to_string())?;
        let unlimited = WebSocketConfig::default()
            .max_frame_size(None)
            .max_message_size(None);
        let address = format!("ws://127.0.0.1:{port}{path}");
        let opened = tungstenite::client::client_with_config(address, stream, Some(unlimited));
        let mut tab = Self {
            browser,
            socket: opened.map_err(|it| it.to_string())?.0,
            last_id: 0,
            id: Value::Null,
        };
        let (width, height) = WINDOW;
        match browser {
            Browser::Chromium => {
                let target = tab.call("Target.createTarget", json!({ "url": "about:blank" }))?;
                let target = json!({ "targetId": target["targetId"], "flatten": true });
                tab.id = tab.call("Target.attachToTarget", target)?["sessionId"].take();
                tab.call("Page.enable", json!({}))?;
                tab.call(
                    "Page.addScriptToEvaluateOnNewDocument",
                    json!({ "source": script }),
                )?;
                let size = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
                tab.call("Emulation.setDeviceMetricsOverride", size)?;
            }
            Browser::Firefox => {
                let capabilities =
                    json!({ "alwaysMatch": { "unhandledPromptBehavior": "dismiss" } });
                tab.call("session.new", json!({ "capabilities": capabilities }))?;
                tab.id =
                    tab.call("browsingContext.create", json!({ "type": "tab" }))?["context"].take();
                let function = format!("() => {{ {script} }}");
                tab.call(
                    "script.addPreloadScript",
                    json!({ "functionDeclaration": function }),
                )?;
                let size =
                    json!({ "context": tab.id, "viewport": { "width": width, "height": height } });
                tab.call("browsingContext.setViewport", size)?;
            }
        }
        Ok(tab)
    }

    pub fn go_to(&mut self, url: &str) -> Result<(), String> {
        match self.browser {
            Browser::Chromium => self.call("Page.navigate", json!({ "url": url })),
            Browser::Firefox => self.call(
                "browsingContext.navigate",
                json!({ "context": self.id, "url": url, "wait": "none" }),
            ),
        }
        .map(drop)
    }

    /// The value of a JavaScript expression. It is null if that throws, as it does before a page has loaded.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value, String> {
        let expression = format!("JSON.stringify({expression})");
        let answer = match self.browser {
            Browser::Chromium => self.call("Runtime.evaluate", json!({ "expression": expression })),
            Browser::Firefox => {
                let target = json!({ "context": self.id });
                self.call(
                    "script.evaluate",
                    json!({ "expression": expression, "target": target, "awaitPromise": false }),
                )
            }
        }?;
        let text = answer["result"]["value"].as_str().unwrap_or_default();
        Ok(serde_json::from_str(text).unwrap_or_default())
    }

    /// A PNG file, in base64.
    pub fn screenshot(&mut self) -> Result<String, String> {
        let answer = match self.browser {
            Browser::Chromium => self.call("Page.captureScreenshot", json!({})),
            Browser::Firefox => self.call(
                "browsingContext.captureScreenshot",
                json!({ "context": self.id }),
            ),
        }?;
        Ok(answer["data"].as_str().unwrap_or_default().into())
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.send(method, params)?;
        let start = Instant::now();
        while start.elapsed() < TIME_TO_ANSWER {
            let message = match self.socket.read() {
                Ok(message) => message,
                Err(Error::Io(_)) if start.elapsed() >= TIME_TO_ANSWER => break,
                Err(_) => return Err("the browser has ended".into()),
            };
            let mut answer: Value =
                serde_json::from_slice(&message.into_data()).unwrap_or_default();
            if answer["method"] == "Inspector.targetCrashed" {
                return Err("the tab has crashed".into());
            } else if answer["method"] == "Page.javascriptDialogOpening" {
                self.send("Page.handleJavaScriptDialog", json!({ "accept": false }))?;
            } else if answer["id"] == id && answer["error"].is_null() {
                return Ok(answer["result"].take());
            } else if answer["id"] == id {
                let cause = answer["message"]
                    .as_str()
                    .or(answer["error"]["message"].as_str());
                return Err(format!("{method} failed: {}", cause.unwrap_or_default()));
            }
        }
        Err(format!(
            "it has not answered for {} seconds",
            TIME_TO_ANSWER.as_secs()
        ))
    }

    /// Gives the id that the answer will have.
    fn send(&mut self, method: &str, params: Value) -> Result<u64, String> {
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": params });
        if self.browser == Browser::Chromium && !self.id.is_null() {
            request["sessionId"] = self.id.clone();
        }
        let sent = self.socket.send(request.to_string().into());
        sent.map(|()| self.last_id)
            .map_err(|_| "the browser has ended".into())
    }
}
