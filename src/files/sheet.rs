//! A plain lyric sheet.

use super::Outcome;
use crate::formats::{Layout, Song};

pub fn write(song: &Song, outcomes: &[Outcome<'_>], layout: Layout) -> String {
    let mut blocks: Vec<String> = song.title.iter().cloned().collect();
    for verse in outcomes.chunk_by(|a, b| std::ptr::eq(a.verse, b.verse)) {
        let mut rows = Vec::new();
        if song.parts.len() > 1 || verse[0].part.verses.len() > 1 {
            rows.push(format!("[{}, verse {}]", verse[0].part.name, verse[0].verse.label));
        }
        for Outcome { line, translation, .. } in verse {
            if let Some(translation) = translation {
                let readings: Vec<_> =
                    translation.best.syllables.iter().map(|syllable| syllable.reading.to_string()).collect();
                rows.push(translation.best.text.clone());
                rows.extend(layout.pinyin.then(|| readings.join(" ")));
                rows.extend(translation.best.gloss.as_ref().map(|gloss| format!("({gloss})")));
            }
            rows.extend((layout.keep_original || translation.is_none()).then(|| line.text.clone()));
        }
        blocks.push(rows.join("\n"));
    }
    blocks.join("\n\n") + "\n"
}
