//! The libraries of an app that rpak makes: the game's for each ABI, and those that it needs and Android lacks.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use goblin::elf::Elf;
use rpak_archive::Message;
use rpak_pipeline::internal::Setup;
use rpak_pipeline::{Diagnostic, Error, code};

use super::ndk::{ABIS, Abi, Ndk};
use super::{GAME_ACTIVITY, ON_GAME_ACTIVITY};
use crate::checks::refuse;
use crate::contents::notices;
use crate::job::Compiled;

/// From "Native APIs" in the NDK's guides.
#[rustfmt::skip]
const ON_ANDROID: [&str; 25] = [
    "libEGL.so", "libGLESv1_CM.so", "libGLESv2.so", "libGLESv3.so", "libOpenMAXAL.so", "libOpenSLES.so", "libaaudio.so",
    "libamidi.so", "libandroid.so", "libbinder_ndk.so", "libc.so", "libcamera2ndk.so", "libdl.so", "libicu.so", "libjnigraphics.so",
    "liblog.so", "libm.so", "libmediandk.so", "libnativehelper.so", "libnativewindow.so", "libneuralnetworks.so", "libstdc++.so",
    "libsync.so", "libvulkan.so", "libz.so",
];

pub(super) struct Libraries {
    /// The activity loads `libNAME.so`.
    pub name: String,
    /// Each one's place on disk, by its path in the app.
    pub files: BTreeMap<String, PathBuf>,
}

/// What a library's dynamic section says.
struct Library {
    machine: u16,
    needs: Vec<String>,
    defined: Vec<String>,
    undefined: Vec<String>,
}

impl Libraries {
    /// The first of the `games` names the library for all of them.
    pub fn of(setup: &Setup, games: &[Compiled]) -> Result<Self, Error> {
        let stem = games[0].executable.file_stem().unwrap_or_default();
        let stem = stem.to_string_lossy();
        let name = stem.strip_prefix("lib").unwrap_or(&stem);
        // aapt2 would write any other as a number or a truth value, where Android reads a string.
        let is_word = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && !["true", "false"].contains(&name.to_lowercase().as_str());
        let name = if is_word {
            name.into()
        } else {
            format!("game_{name}")
        };
        let mut all = Self {
            name: name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"),
            files: BTreeMap::new(),
        };
        for game in games {
            all.add(setup, game)?;
        }
        Ok(all)
    }

    fn add(&mut self, setup: &Setup, game: &Compiled) -> Result<(), Error> {
        let file = &game.executable;
        let library = Library::read(file)?;
        let abi = library
            .abi()
            .map_err(|cause| Error::at(code::RUNTIME, file, cause))?;
        let path = format!("lib/{}/lib{}.so", abi.name, self.name);
        if let Some(other) = self.files.insert(path, file.clone()) {
            let cause = Message::new(
                format!("it is for {}, as {} is", abi.name, other.display()),
                "give the game once for each ABI, and keep the libraries that it needs beside it",
            );
            return Err(Error::at(code::RUNTIME, file, cause));
        }

        let mut due = library.needs;
        while let Some(name) = due.pop() {
            let path = format!("lib/{}/{name}", abi.name);
            if ON_ANDROID.contains(&name.as_str()) || self.files.contains_key(&path) {
                continue;
            }
            if !name.ends_with(".so") || name.contains('/') {
                let cause = Message::new(
                    format!("it needs {name}, and an app holds only libraries named NAME.so"),
                    "link it against a build of that library for Android, with such a soname",
                );
                return Err(Error::at(code::RUNTIME, file, cause));
            }
            if let Some((place, library)) = find(setup, game, abi, &name)? {
                self.files.insert(path, place);
                due.extend(library.needs);
                continue;
            }
            let text = Message::new(
                format!(
                    "it needs {name} for {}, and will not start without it",
                    abi.name
                ),
                match name.as_str() {
                    "libc++_shared.so" => "set ANDROID_NDK_HOME to the NDK that built the game",
                    _ => "put it beside the game's library, or add it to `files` under [rpak.ship]",
                },
            );
            let error = Diagnostic::error(code::MISSING_LIBRARY, text).in_file(file);
            refuse(setup, error)?;
        }
        Ok(())
    }
}

/// The library `name` for the `game`. One of that name for another CPU does not count.
fn find(
    setup: &Setup,
    game: &Compiled,
    abi: &Abi,
    name: &str,
) -> Result<Option<(PathBuf, Library)>, Error> {
    let mut places = Vec::from_iter(notices::find(setup)?.into_values());
    places.push(game.executable.with_file_name(name));
    places.extend(game.library_folders.iter().map(|it| it.join(name)));
    places.extend(Ndk::find().map(|ndk| ndk.libraries(abi).join(name)));
    places.retain(|it| it.file_name() == Some(name.as_ref()));
    Ok(places.into_iter().find_map(|place| {
        let library = Library::read(&place).ok()?;
        (library.machine == abi.machine).then_some((place, library))
    }))
}

impl Library {
    fn read(file: &Path) -> Result<Self, Error> {
        let bytes = fs::read(file).map_err(Error::io(file))?;
        let elf = Elf::parse(&bytes).map_err(|cause| {
            let text = Message::new(format!("it is damaged ({cause})"), "build it again");
            Error::at(code::RUNTIME, file, text)
        })?;
        let symbols = |are_defined: bool| {
            let symbols = elf.dynsyms.iter();
            let wanted = symbols.filter(|it| (it.st_shndx != 0) == are_defined);
            Vec::from_iter(wanted.filter_map(|it| Some(elf.dynstrtab.get_at(it.st_name)?.into())))
        };
        Ok(Self {
            machine: elf.header.e_machine,
            needs: Vec::from_iter(elf.libraries.iter().map(|it| (*it).into())),
            defined: symbols(true),
            undefined: symbols(false),
        })
    }

    /// That of a game's library, or why Android could not start it.
    fn abi(&self) -> Result<&'static Abi, Message> {
        let has = |symbols: &[String], name: &str| symbols.iter().any(|it| it == name);
        let abi = ABIS.iter().find(|it| it.machine == self.machine);
        let Some(abi) = abi.filter(|_| !has(&self.needs, "libc.so.6")) else {
            return Err(Message::new(
                "it was not built for Android",
                "give the game's library as built for a target such as aarch64-linux-android",
            ));
        };
        let has_entry = has(&self.defined, "ANativeActivity_onCreate");
        if !has_entry && has(&self.defined, "GameActivity_onCreate") {
            return Err(Message::new(ON_GAME_ACTIVITY, GAME_ACTIVITY));
        }
        if !has_entry {
            return Err(Message::new(
                "it has no ANativeActivity_onCreate, so Android cannot start it",
                "turn on Bevy's feature `android-native-activity`, and have `#[bevy_main] fn main()` in the library",
            ));
        }
        if has(&self.undefined, "android_main") {
            return Err(Message::new(
                "it has no android_main, so Android cannot load it",
                "put `#[bevy_main]` on a function `main` in the library",
            ));
        }
        Ok(abi)
    }
}
