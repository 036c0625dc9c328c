//! Diagnostics as the workflow commands that GitHub Actions shows beside a pull request's files.

use std::env;
use std::io::{self, BufWriter, Write};
use std::path::{self, Path};

use rpak_cli::Diagnostic;

/// Prints nothing outside GitHub Actions. The runner reads stderr too, and stdout is the result's.
pub fn print(diagnostics: &[Diagnostic]) {
    if env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let checkout = env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into());
    let checkout = path::absolute(checkout).unwrap_or_default();
    let mut out = BufWriter::new(io::stderr().lock());
    for diagnostic in diagnostics {
        _ = writeln!(out, "{}", command(diagnostic, &checkout));
    }
}

fn command(diagnostic: &Diagnostic, checkout: &Path) -> String {
    let mut properties = format!("title={}", diagnostic.code);
    if let Some(file) = &diagnostic.file
        && let Ok(file) = path::absolute(file)
        && let Ok(file) = file.strip_prefix(checkout)
    {
        let file = file.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
        let file = escaped(&file).replace(':', "%3A").replace(',', "%2C");
        properties += &format!(",file={file}");
        if let Some(line) = diagnostic.line {
            properties += &format!(",line={line}");
        }
    }
    let severity = diagnostic.severity.name();
    format!(
        "::{severity} {properties}::{}",
        escaped(&diagnostic.to_string())
    )
}

fn escaped(text: &str) -> String {
    let text = text
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A");
    text.replace(char::is_control, "\u{fffd}")
}
