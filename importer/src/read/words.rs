//! A cursor over text that is words and numbers between white space.

use std::fmt::Display;

use crate::ErrorKind;

pub(super) struct Words<'a> {
    text: &'a str,
    at: usize,
    lines_before: usize,
}

impl<'a> Words<'a> {
    /// `lines_before` counts the lines of the file that precede `text`.
    pub(super) fn new(text: &'a str, lines_before: usize) -> Self {
        Self {
            text,
            at: 0,
            lines_before,
        }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Every caller stops at an ASCII byte or at a word's start, so between two characters.
    #[inline]
    fn take_while(&mut self, accepts: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&b| accepts(b)).count();
        &self.text[start..self.at]
    }

    /// Whether no word is left. Control characters count as space, as old programs pad with them.
    #[inline]
    pub(super) fn is_done(&mut self) -> bool {
        self.take_while(|b| b <= b' ');
        self.rest().is_empty()
    }

    /// Whether no word is left on this line.
    #[inline]
    pub(super) fn ends_line(&mut self) -> bool {
        self.take_while(|b| b <= b' ' && !is_break(b));
        self.rest().first().is_none_or(|&b| is_break(b))
    }

    /// The next word, which is empty at the end.
    pub(super) fn word(&mut self) -> &'a str {
        self.is_done();
        self.take_while(|b| b > b' ')
    }

    /// Passes `keyword`, in any letter case, if the text goes on with it.
    pub(super) fn eat(&mut self, keyword: &str) -> bool {
        self.is_done();
        let found = starts_with(self.rest(), keyword);
        if found {
            self.at += keyword.len();
        }
        found
    }

    pub(super) fn expect(&mut self, keyword: &str) -> Result<(), ErrorKind> {
        if self.eat(keyword) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{keyword}`")))
        }
    }

    /// The rest of the line, which may hold spaces.
    pub(super) fn line(&mut self) -> &'a str {
        self.take_while(|b| !is_break(b)).trim_matches(|c| c <= ' ')
    }

    /// The rest of the line, or its part before the ASCII text `stop`.
    pub(super) fn line_before(&mut self, stop: &str) -> &'a str {
        let start = self.at;
        while self.rest().first().is_some_and(|&b| !is_break(b)) && !starts_with(self.rest(), stop)
        {
            self.at += 1;
        }
        self.text[start..self.at].trim_matches(|c| c <= ' ')
    }

    #[inline]
    pub(super) fn number(&mut self) -> Result<f64, ErrorKind> {
        self.is_done();
        let rest = self.rest();
        match fast_float2::parse_partial(rest) {
            Ok((number, length)) if rest.get(length).is_none_or(|&b| b <= b' ') => {
                self.at += length;
                Ok(number)
            }
            _ => self.local_number(),
        }
    }

    /// Exporters that print in the user's locale write a decimal comma, and Microsoft's C library
    /// has its own spellings of NaN.
    #[cold]
    fn local_number(&mut self) -> Result<f64, ErrorKind> {
        let start = self.at;
        let word = self.word();
        if word.contains("1.#") || word.contains("nan(") {
            return Ok(f64::NAN);
        }
        word.replacen(',', ".", 1).parse().map_err(|_| {
            self.at = start;
            self.unexpected("a number")
        })
    }

    pub(super) fn finite(&mut self) -> Result<f32, ErrorKind> {
        match self.number()? as f32 {
            number if number.is_finite() => Ok(number),
            _ => Err(self.fault("a number is NaN or infinite")),
        }
    }

    pub(super) fn vector(&mut self) -> Result<[f32; 3], ErrorKind> {
        Ok([self.finite()?, self.finite()?, self.finite()?])
    }

    /// The error for a next word that is not what is `wanted`.
    pub(super) fn unexpected(&mut self, wanted: &str) -> ErrorKind {
        match self.word() {
            "" => self.fault(format_args!("the file is cut short before {wanted}")),
            word if self.rest().is_empty() => self.fault(format_args!(
                "the file is cut short at `{word:.40}`, where {wanted} belongs"
            )),
            word => self.fault(format_args!(
                "expected {wanted}, found `{:.40}`",
                word.escape_debug().to_string()
            )),
        }
    }

    pub(super) fn line_number(&self) -> usize {
        let passed = &self.text[..self.at];
        let breaks = |end| passed.matches(end).count();
        self.lines_before + breaks('\n').max(breaks('\r')) + 1
    }

    pub(super) fn fault(&self, cause: impl Display) -> ErrorKind {
        ErrorKind::malformed(format_args!("line {}: {cause}", self.line_number()))
    }
}

fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn starts_with(text: &[u8], keyword: &str) -> bool {
    text.get(..keyword.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
}
