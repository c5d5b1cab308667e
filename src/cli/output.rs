//! What `translate` writes: the file, and its report to the terminal.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use crate::align::Tally;
use crate::files::Outcome;

/// The file gets its name only once it is whole.
pub fn write_whole(output: &Path, bytes: &[u8]) -> Result<()> {
    let existing = fs::metadata(output).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe must not be replaced by a file.
        return Ok(fs::write(output, bytes)?);
    }
    let output = fs::canonicalize(output).or_else(|_| std::path::absolute(output))?;
    let mut unfinished =
        tempfile::Builder::new().make_in(output.parent().unwrap_or(&output), |path| File::create_new(path))?;
    existing.map(|existing| unfinished.as_file().set_permissions(existing.permissions())).transpose()?;
    unfinished.write_all(bytes)?;
    unfinished.as_file().sync_all()?;
    unfinished.persist(output)?;
    Ok(())
}

/// A file's text must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn report(outcomes: &[Outcome<'_>]) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    let share = |tally: Tally| tally.share().map_or("   -".to_owned(), |share| format!("{share:.2}"));
    for verse in outcomes.chunk_by(|a, b| std::ptr::eq(a.verse, b.verse)) {
        writeln!(
            out,
            "{}, verse {}\n  inter words intra  rest",
            printable(&verse[0].part.name),
            printable(&verse[0].verse.label)
        )?;
        for Outcome { line, translation, .. } in verse {
            let scores = translation.map(|translation| translation.best.scores()).unwrap_or_default();
            let scores = [scores.inter, scores.inter_in_words, scores.intra, scores.rest].map(share).join("  ");
            let mandarin = translation.map_or("(left as it is)", |translation| &translation.best.text);
            writeln!(out, "   {scores}  {mandarin}  {}", printable(&line.text))?;
            for remark in translation.iter().flat_map(|line| line.best.gloss.iter().chain(&line.warnings)) {
                writeln!(out, "{:27}{}", "", printable(remark))?;
            }
        }
    }
    Ok(())
}
