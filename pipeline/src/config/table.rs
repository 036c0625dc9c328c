//! Reads the tables of project.toml key by key, so that every mistake is found and has its line.

use std::cell::RefCell;
use std::ops::Range;

use rpak_archive::Message;
use rpak_vfs::Manifest;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

use crate::Diagnostic;
use crate::globs::Globs;

pub(super) type Item<'a> = Spanned<DeValue<'a>>;

/// The file that is being read, and its mistakes so far.
pub(super) struct Reader<'a> {
    manifest: &'a Manifest,
    /// Where each line of it ends.
    line_ends: Vec<usize>,
    found: RefCell<Vec<Diagnostic>>,
}

impl<'a> Reader<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        Self {
            manifest,
            line_ends: manifest.text().match_indices('\n').map(|it| it.0).collect(),
            found: RefCell::default(),
        }
    }

    pub fn fault(&self, span: Range<usize>, text: impl Into<Message>) {
        let error = self.manifest.error(span, text);
        self.found.borrow_mut().push((&error).into());
    }

    pub fn warn(&self, code: &'static str, span: Range<usize>, text: Message) {
        let mut warning = Diagnostic::from(&self.manifest.error(span, text)).into_warning();
        warning.code = code;
        self.found.borrow_mut().push(warning);
    }

    /// Has `read` take what it knows from the table called `title`. Any other key there is a mistake.
    pub fn table<T>(
        &'a self,
        title: &str,
        item: &'a Item<'a>,
        read: impl FnOnce(&mut Table<'a>) -> T,
    ) -> T {
        let mut table = Table {
            reader: self,
            item,
            known: Vec::new(),
        };
        let result = read(&mut table);
        table.refuse_the_rest(title);
        result
    }

    /// All that was noted, in the order of the lines.
    pub fn finish(&self) -> Vec<Diagnostic> {
        let mut found = self.found.take();
        found.sort_by_key(|it| it.line);
        found
    }
}

/// One table. Each method that takes a key's name makes that key known, and notes any mistake in its value.
pub(super) struct Table<'a> {
    pub reader: &'a Reader<'a>,
    item: &'a Item<'a>,
    known: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn get(&mut self, name: &str) -> Option<&'a Item<'a>> {
        if !self.known.iter().any(|known| known == name) {
            self.known.push(name.into());
        }
        self.item.get_ref().as_table()?.get(name)
    }

    /// Notes the keys that nothing has asked for, or that this is no table.
    fn refuse_the_rest(&self, title: &str) {
        let known = Vec::from_iter(self.known.iter().map(String::as_str));
        let Some(entries) = self.item.get_ref().as_table() else {
            let fix = format!("start it with {title}, and give it {}", known.join(", "));
            return self.fault(Message::new("this must be a table", fix));
        };
        for key in entries.keys() {
            let name: &str = key.get_ref();
            if !known.contains(&name) {
                let fix = suggestion(name, &known, "its keys are");
                let text = Message::new(format!("unknown key `{name}` in {title}"), fix);
                self.reader.fault(key.span(), text);
            }
        }
    }

    /// The line of its heading.
    pub fn line(&self) -> usize {
        self.line_at(self.item.span().start)
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.reader.line_ends.partition_point(|end| *end < offset)
    }

    /// Notes a mistake of the whole table.
    pub fn fault(&self, text: impl Into<Message>) {
        self.reader.fault(self.item.span(), text);
    }

    /// Notes a mistake in the value of `name`.
    pub fn fault_at(&mut self, name: &str, text: impl Into<Message>) {
        let item = self.get(name).unwrap_or(self.item);
        self.reader.fault(item.span(), text);
    }

    pub fn typed<T: DeserializeOwned>(&mut self, name: &str) -> Option<T> {
        match T::deserialize(ValueDeserializer::from(self.get(name)?.clone())) {
            Ok(value) => Some(value),
            Err(error) => {
                self.fault_at(name, format!("`{name}`: {}", error.message().trim_end()));
                None
            }
        }
    }

    /// One string, or a list of them.
    pub fn strings(&mut self, name: &str, example: &str) -> Vec<Spanned<&'a str>> {
        let Some(value) = self.get(name) else {
            return Vec::new();
        };
        let items = match value.get_ref() {
            DeValue::Array(items) => items,
            _ => std::slice::from_ref(value),
        };
        let string = |item: &'a Item| Some(Spanned::new(item.span(), item.get_ref().as_str()?));
        let strings: Option<_> = items.iter().map(string).collect();
        if strings.is_none() {
            let text = format!("`{name}` takes text in quotes, such as [\"{example}\"]");
            self.fault_at(name, text);
        }
        strings.unwrap_or_default()
    }

    /// As [`Table::strings`], with `/` in place of each `\`.
    pub fn paths(&mut self, name: &str, example: &str) -> Vec<String> {
        let paths = self.strings(name, example).into_iter();
        paths.map(|it| it.get_ref().replace('\\', "/")).collect()
    }

    /// As [`Table::strings`], where each must be one of `known`. `unknown` words that mistake.
    pub fn choices(
        &mut self,
        name: &str,
        known: &[&str],
        unknown: impl Fn(&str) -> Message,
    ) -> Vec<String> {
        let mut chosen = Vec::new();
        for choice in self.strings(name, known.first().unwrap_or(&"")) {
            if !known.contains(choice.get_ref()) {
                self.reader.fault(choice.span(), unknown(choice.get_ref()));
            }
            chosen.push(choice.into_inner().into());
        }
        chosen
    }

    pub fn globs(&mut self, name: &str) -> Option<Globs> {
        let value = self.get(name)?;
        let patterns = self.strings(name, "models/**");
        let globs = Globs::new(patterns.iter().map(|it| *it.get_ref()));
        let lines = patterns.iter().map(|it| self.line_at(it.span().start));
        let globs = globs.map(|it| it.on_lines(lines));
        Some(globs.unwrap_or_else(|(number, cause)| {
            let span = patterns.get(number).map_or(value.span(), Spanned::span);
            self.reader.fault(span, cause);
            Globs::default()
        }))
    }

    pub fn size(&mut self, name: &str) -> Option<u64> {
        let size = match self.typed(name)? {
            toml::Value::Integer(bytes) => bytes.try_into().ok(),
            toml::Value::String(text) => text.parse().ok().map(|size: bytesize::ByteSize| size.0),
            _ => None,
        };
        if size.is_none() {
            let text = format!("`{name}` takes a size, such as \"200 MB\" or \"1.5 GiB\"");
            self.fault_at(name, text);
        }
        size
    }

    /// Reads `[rpak.NAME]`.
    pub fn table<T: Default>(&mut self, name: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        match self.get(name) {
            Some(item) => self.reader.table(&format!("[rpak.{name}]"), item, read),
            None => T::default(),
        }
    }

    /// Reads each `[[rpak.NAME]]`.
    pub fn list<T>(&mut self, name: &str, read: impl Fn(&mut Self) -> T) -> Vec<T> {
        let title = format!("[[rpak.{name}]]");
        match self.get(name).map(Spanned::get_ref) {
            None => Vec::new(),
            Some(DeValue::Array(items)) => items
                .iter()
                .map(|item| self.reader.table(&title, item, &read))
                .collect(),
            Some(_) => {
                let text = format!("a {name} starts with {title}, in double brackets");
                self.fault_at(name, text);
                Vec::new()
            }
        }
    }
}

/// The one of `known` that `name` may be meant for, or else all of them after `lead`.
pub(super) fn suggestion(name: &str, known: &[&str], lead: &str) -> String {
    match rpak_registry::nearest(name, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("{lead} {}", known.join(", ")),
    }
}
