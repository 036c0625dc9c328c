//! The folder that a test works in, and the end of every program that it started.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use rpak_pipeline::Error;
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use tempfile::TempDir;

/// The starts of the variables that a player has too: those of the system, the language and the graphics driver.
#[rustfmt::skip]
const KEPT_VARIABLES: [&str; 26] = [
    "PATH", "LANG", "LC_", "TZ", "USER", "LOGNAME", "XDG_RUNTIME_DIR", "XDG_DATA_DIRS", "PULSE_", "FONTCONFIG_",
    "VK_", "WGPU_", "LIBGL_", "MESA_", "GALLIUM_", "__GLX_", "__EGL_", "__NV_", "DRI_PRIME",
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PROGRAMFILES", "PROGRAMDATA", "COMSPEC", "NUMBER_OF_PROCESSORS",
];

/// When it is dropped, its programs are ended and its files removed.
pub(super) struct Sandbox {
    root: TempDir,
    home: PathBuf,
}

impl Sandbox {
    pub fn create() -> Result<Self, Error> {
        let root = tempfile::Builder::new().prefix("test-").tempdir();
        let root = root.map_err(Error::io(&env::temp_dir()))?;
        let home = root.path().join("home");
        fs::create_dir(&home).map_err(Error::io(&home))?;
        Ok(Self { root, home })
    }

    pub fn path(&self) -> &Path {
        self.root.path()
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Makes an empty folder.
    pub fn folder(&self, name: &str) -> Result<PathBuf, Error> {
        let folder = self.path().join(name);
        fs::create_dir(&folder).map_err(Error::io(&folder))?;
        Ok(folder)
    }

    /// A command that has an empty home, and no variable that leads to the project or to a developer's tools.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let is_kept = |name: &OsStr| {
            let name = name.to_string_lossy().to_uppercase();
            KEPT_VARIABLES.iter().any(|start| name.starts_with(start))
        };
        let mut command = Command::new(program);
        command.env_clear();
        command.envs(env::vars_os().filter(|(name, _)| is_kept(name)));
        let places = [
            "HOME",
            "USERPROFILE",
            "APPDATA",
            "LOCALAPPDATA",
            "TMPDIR",
            "TEMP",
            "TMP",
        ];
        command.envs(places.map(|name| (name, &self.home)));
        command.current_dir(&self.home);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        end_programs_in(self.path());
    }
}

/// A child that is ended when it is dropped.
pub(super) struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn all_processes() -> System {
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cwd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    system
}

/// Whether `process` works in the temporary `folder`, or has its home there.
fn is_in(process: &Process, folder: &Path) -> bool {
    // By the folder's random name, since systems spell the way to it in more than one way.
    let name = folder.file_stem().unwrap_or_default();
    let is_inside = |path: &Path| path.ancestors().any(|it| it.file_stem() == Some(name));
    let variables = process.environ().iter().filter_map(|it| it.to_str());
    let mut homes = variables.filter_map(|it| it.strip_prefix("HOME="));
    process.cwd().is_some_and(is_inside) || homes.any(|it| is_inside(it.as_ref()))
}

/// The ids of the programs that work in the temporary `folder`, or have their home there.
pub(super) fn programs_in(folder: &Path) -> Vec<u32> {
    let system = all_processes();
    let inside = system.processes().values().filter(|it| is_in(it, folder));
    inside.map(|it| it.pid().as_u32()).collect()
}

/// Ends the programs that work in the temporary `folder` or have their home there, and all that they started.
pub fn end_programs_in(folder: &Path) {
    // A program may start another while it is being ended.
    for _ in 0..100 {
        let system = all_processes();
        let living = system.processes().values();
        let living = Vec::from_iter(living.filter(|it| it.status() != ProcessStatus::Zombie));
        let mut due = Vec::from_iter(living.iter().copied().filter(|it| is_in(it, folder)));
        if due.is_empty() {
            return;
        }
        while let Some(process) = due.pop() {
            process.kill();
            // Windows gives the id of a parent that has ended to new processes.
            due.extend(living.iter().filter(|it| {
                it.parent() == Some(process.pid()) && it.start_time() >= process.start_time()
            }));
        }
        thread::sleep(Duration::from_millis(20));
    }
}
