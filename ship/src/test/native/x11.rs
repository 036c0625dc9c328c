//! The X display that a game draws on: the user's, or else one of Xvfb.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use image::RgbImage;
use rpak_archive::Message;
use rpak_pipeline::{Error, code};
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, ImageFormat, MapState, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;

use crate::test::processes::{Running, Sandbox};

pub(in crate::test) struct Screen {
    // It is dropped before the server, which ends with its last client.
    connection: RustConnection,
    root: Window,
    name: String,
    /// The windows of other programs.
    earlier: Vec<Window>,
    server: Option<Xvfb>,
}

struct Xvfb(Running);

impl Drop for Xvfb {
    /// Gives it a moment to remove its socket.
    fn drop(&mut self) {
        for _ in 0..50 {
            if let Ok(None) = self.0.0.try_wait() {
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

/// A window's place on the screen, cut to the screen's edges.
struct Area {
    window: Window,
    corner: (i16, i16),
    size: (u16, u16),
}

impl Screen {
    pub fn missing_tool() -> Option<Message> {
        (x11rb::connect(None).is_err() && which::which("Xvfb").is_err()).then(|| {
            Message::new(
                "there is no display, and the test needs Xvfb in place of one",
                "run `apt install xvfb mesa-vulkan-drivers libxkbcommon-x11-0 libxcursor1 libxi6`",
            )
        })
    }

    pub fn open(sandbox: &Sandbox) -> Result<Self, Error> {
        let name = env::var("DISPLAY").ok();
        let own = name.and_then(|name| Self::connect(name, None));
        own.map_or_else(|| Self::hidden(sandbox), Ok)
    }

    fn hidden(sandbox: &Sandbox) -> Result<Self, Error> {
        let failed = || {
            let text = Message::new("Xvfb does not start", "run `Xvfb -displayfd 1` to see why");
            Error::new(code::TOOLCHAIN, text)
        };
        let mut command = sandbox.command("Xvfb");
        command.args("-displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -terminate".split(' '));
        command.stdout(Stdio::piped());
        let mut server = Running(command.spawn().map_err(|_| failed())?);
        let printed = server.0.stdout.take().map(BufReader::new);
        let number = printed
            .and_then(|it| it.lines().next()?.ok())
            .ok_or_else(failed)?;
        Self::connect(format!(":{number}"), Some(Xvfb(server))).ok_or_else(failed)
    }

    fn connect(name: String, server: Option<Xvfb>) -> Option<Self> {
        let (connection, number) = x11rb::connect(Some(&name)).ok()?;
        let mut screen = Self {
            root: connection.setup().roots.get(number)?.root,
            connection,
            name,
            earlier: Vec::new(),
            server,
        };
        screen.earlier = screen.windows().ok()?;
        Some(screen)
    }

    /// Has `command` open its windows here.
    pub fn show(&self, command: &mut Command) {
        command.env("DISPLAY", &self.name);
        let in_home = env::home_dir().map(|it| it.join(".Xauthority"));
        let keys = env::var_os("XAUTHORITY").map(PathBuf::from).or(in_home);
        command.envs(
            keys.filter(|_| self.server.is_none())
                .map(|it| ("XAUTHORITY", it)),
        );
    }

    /// The picture in the largest window of these `programs`.
    pub fn picture(&self, programs: &[u32]) -> Option<RgbImage> {
        let areas = self
            .new_windows()
            .filter(|it| self.belongs_to(*it, programs));
        let areas = areas.filter_map(|it| self.area(it).ok().flatten());
        let area = areas.max_by_key(|it| u32::from(it.size.0) * u32::from(it.size.1))?;
        let ((x, y), (width, height)) = (area.corner, area.size);
        let asked = (self.connection).get_image(
            ImageFormat::Z_PIXMAP,
            area.window,
            x,
            y,
            width,
            height,
            !0,
        );
        let bytes = asked.ok()?.reply().ok()?.data;
        // Every display of 24 or 32 bits has blue, green, red and a spare byte.
        let pixels = bytes.chunks_exact(4).flat_map(|it| [it[2], it[1], it[0]]);
        RgbImage::from_vec(width.into(), height.into(), pixels.collect())
    }

    /// Has a game that runs only on input run another frame.
    pub fn wake(&self) {
        for window in self.new_windows() {
            _ = self.connection.clear_area(true, window, 0, 0, 1, 1);
        }
        _ = self.connection.flush();
    }

    fn new_windows(&self) -> impl Iterator<Item = Window> {
        let windows = self.windows().unwrap_or_default().into_iter();
        windows.filter(|it| !self.earlier.contains(it))
    }

    /// A window manager lists them, and puts each in a frame of its own.
    fn windows(&self) -> Result<Vec<Window>, ReplyError> {
        match self.property(self.root, "_NET_CLIENT_LIST")? {
            Some(managed) => Ok(managed),
            None => Ok(self.connection.query_tree(self.root)?.reply()?.children),
        }
    }

    /// On a user's display, another program may open a window during the test.
    fn belongs_to(&self, window: Window, programs: &[u32]) -> bool {
        let owner = || {
            let client = ClientIdSpec {
                client: window,
                mask: ClientIdMask::LOCAL_CLIENT_PID,
            };
            let known = self
                .connection
                .res_query_client_ids(&[client])
                .ok()?
                .reply()
                .ok()?;
            Some(known.ids.into_iter().next()?.value)
        };
        // A server on another machine does not know the owner, but most windows name it.
        let named = || self.property(window, "_NET_WM_PID").ok()?;
        self.server.is_some()
            || named()
                .or_else(owner)
                .is_some_and(|it| it.iter().any(|it| programs.contains(it)))
    }

    fn property(&self, window: Window, name: &str) -> Result<Option<Vec<u32>>, ReplyError> {
        let atom = self
            .connection
            .intern_atom(false, name.as_bytes())?
            .reply()?
            .atom;
        let asked = self
            .connection
            .get_property(false, window, atom, AtomEnum::ANY, 0, 4096)?;
        Ok(asked.reply()?.value32().map(Iterator::collect))
    }

    /// The part of `window` that is on the screen, if any is.
    fn area(&self, window: Window) -> Result<Option<Area>, ReplyError> {
        let state = self.connection.get_window_attributes(window)?.reply()?;
        if state.map_state != MapState::VIEWABLE || state.class != WindowClass::INPUT_OUTPUT {
            return Ok(None);
        }
        let screen = self.connection.get_geometry(self.root)?.reply()?;
        let own = self.connection.get_geometry(window)?.reply()?;
        let place = self
            .connection
            .translate_coordinates(window, self.root, 0, 0)?
            .reply()?;
        let visible = |at: i16, length: u16, room: u16| {
            let start = at.saturating_neg().max(0);
            let end = i32::from(length).min(i32::from(room) - i32::from(at));
            let length = u16::try_from(end - i32::from(start)).ok()?;
            (length > 1).then_some((start, length))
        };
        let across = visible(place.dst_x, own.width, screen.width);
        let down = visible(place.dst_y, own.height, screen.height);
        Ok(across.zip(down).map(|((x, width), (y, height))| Area {
            window,
            corner: (x, y),
            size: (width, height),
        }))
    }
}
