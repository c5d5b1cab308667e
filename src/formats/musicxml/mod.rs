//! MusicXML: partwise, timewise and compressed.

mod archive;
mod export;
mod part;
mod voices;
mod write;

use roxmltree::{Document, Node, ParsingOptions};

use super::voice::Score;
use super::{FileError, Format, Reading};
use crate::config::Limits;
pub use archive::Archive;
pub use export::export;
use write::Source;

const MOST_ATTRIBUTES: usize = 500;

fn parse(text: &str) -> Result<Document<'_>, FileError> {
    // Scores name a DTD, which is never fetched. None needs entities of its own, and those can expand without bound.
    if text.contains("<!ENTITY") {
        return Err(FileError::TooLarge(
            "the XML declares an entity, and entity expansion is not allowed; save the score again from its editor"
                .into(),
        ));
    }
    // The parser compares each attribute of an element with all the others.
    let attributes = text.split('<').map(|tag| tag.bytes().filter(|&byte| byte == b'=').count()).max();
    FileError::unless_within(attributes.unwrap_or_default(), MOST_ATTRIBUTES, "attributes on an element")?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|cause| FileError::damaged(Format::Musicxml, cause))
}

fn children<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn child<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> Option<Node<'a, 'input>> {
    children(node, name).next()
}

fn child_text<'a>(node: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim).filter(|text| !text.is_empty())
}

fn escape(text: &str) -> String {
    let allowed: String = text
        .chars()
        .filter(|character| !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}'))
        .collect();
    allowed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn read(text: String, limits: &Limits) -> Reading {
    // Only the declaration must come first, and editors leave blank lines above it.
    let text = text.trim_start().to_owned();
    let document = parse(&text)?;
    let root = document.root_element();
    let is_timewise = match root.tag_name().name() {
        "score-partwise" => false,
        "score-timewise" => true,
        other => {
            return Err(FileError::Unreadable(format!(
                "this XML is <{other}>, an unknown format; a MusicXML score is <score-partwise> or <score-timewise>"
            )));
        }
    };
    let mut measures: std::collections::HashMap<Option<&str>, Vec<Node>> = Default::default();
    let mut order = Vec::new();
    for outer in children(root, if is_timewise { "measure" } else { "part" }) {
        for inner in children(outer, if is_timewise { "part" } else { "measure" }) {
            let id = if is_timewise { inner } else { outer }.attribute("id");
            measures.entry(id).or_insert_with(|| (order.push(id), Vec::new()).1).push(inner);
        }
    }
    let listed = child(root, "part-list").into_iter().flat_map(|list| children(list, "score-part"));
    let names: std::collections::HashMap<_, _> =
        listed.map(|part| (part.attribute("id"), child_text(part, "part-name"))).collect();

    let title = child(root, "work")
        .and_then(|work| child_text(work, "work-title"))
        .or_else(|| child_text(root, "movement-title"));
    let mut score = Score { title: title.map(str::to_owned), ..Score::default() };
    let mut places = Vec::new();
    for id in order {
        let is_sung = measures[&id]
            .iter()
            .flat_map(|measure| children(*measure, "note"))
            .any(|note| child(note, "lyric").is_some());
        if is_sung {
            let notes = part::read_notes(&measures[&id], &mut score.timing)?;
            FileError::unless_within(notes.len(), limits.file_notes, "notes")?;
            let name = names.get(&id).copied().flatten().or(id).unwrap_or("Voice");
            for (voice, place) in voices::sung_voices(notes, name)? {
                score.voices.push(voice);
                places.push(place);
            }
        }
    }
    drop(document);
    Ok((score, Box::new(Source { text, places })))
}
