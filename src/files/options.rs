use serde::Deserialize;

use crate::config::Limits;
use crate::formats::{Format, Layout, Song};
use crate::refusal::Refusal;
use crate::song::{Assignment, Glossary, Options, Preset, Rhyme, Script, Weights};

/// The same options serve as a query and as flags.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, utoipa::IntoParams, clap::Args)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct FileOptions {
    /// Only this sung part, by its name or its number from 1
    #[arg(long)]
    pub part: Option<String>,
    /// Only the verse with this label
    #[arg(long)]
    pub verse: Option<String>,
    /// The X: number of a tune in an ABC tune book
    #[arg(long)]
    pub tune: Option<u32>,
    /// The format to write, if not the file's own
    #[arg(long)]
    #[param(inline)]
    pub format: Option<Format>,
    /// Add a line of pinyin, where the format can hold it
    #[arg(long)]
    #[serde(default)]
    pub pinyin: bool,
    /// Keep the English beside the Mandarin, where the format can hold it
    #[arg(long)]
    #[serde(default)]
    pub keep_original: bool,
    /// A character for each syllable (the default), or for each note
    #[arg(long)]
    #[param(inline)]
    pub assignment: Option<Assignment>,
    /// How far tones may outweigh meaning; the default is balanced
    #[arg(long)]
    #[param(inline)]
    pub preset: Option<Preset>,
    /// Replaces the preset's weight on the moves between syllables
    #[arg(long, value_name = "WEIGHT")]
    #[serde(rename = "weights.inter", alias = "inter")]
    pub inter: Option<f32>,
    /// Replaces the preset's weight on melismas
    #[arg(long, value_name = "WEIGHT")]
    #[serde(rename = "weights.intra", alias = "intra")]
    pub intra: Option<f32>,
    /// Replaces the preset's weight on rests
    #[arg(long, value_name = "WEIGHT")]
    #[serde(rename = "weights.rest", alias = "rest")]
    pub rest: Option<f32>,
    /// How many candidates the search keeps for a line; the default is 10, or 5 for subtitles
    #[arg(long)]
    pub beam: Option<usize>,
    /// Further candidates for each line, which the json format gives
    #[arg(long)]
    pub alternatives: Option<usize>,
    /// off (the default), auto for where the English rhymes, or a scheme such as AABB, which starts anew in each verse
    #[arg(long, allow_hyphen_values = true)]
    #[param(value_type = Option<String>)]
    pub rhyme: Option<Rhyme>,
    /// Fixed wording, as a JSON object such as {"Grace": "格蕾丝"}
    #[arg(long, value_name = "JSON")]
    pub glossary: Option<String>,
    /// The characters to write; the default is simplified
    #[arg(long)]
    #[param(inline)]
    pub script: Option<Script>,
    /// Add what each line's Mandarin says, in English, to the text and json formats
    #[arg(long)]
    #[serde(default)]
    pub gloss: bool,
}

impl FileOptions {
    pub(super) fn for_lines(&self, limits: &Limits) -> Result<Options, Refusal> {
        let terms = serde_json::from_str(self.glossary.as_deref().unwrap_or("{}"));
        let terms = terms.map_err(|cause| {
            Refusal::invalid("glossary", format!("the glossary is not a JSON object of terms: {cause}"))
        })?;
        Ok(Options {
            assignment: self.assignment.unwrap_or_default(),
            preset: self.preset.unwrap_or_default(),
            weights: Weights { inter: self.inter, intra: self.intra, rest: self.rest },
            beam: self.beam,
            alternatives: self.alternatives.unwrap_or_default(),
            rhyme: self.rhyme.clone().unwrap_or_default(),
            glossary: Glossary::new(terms, limits)?,
            script: self.script.unwrap_or_default(),
            gloss: self.gloss,
        })
    }

    pub(super) fn layout(&self) -> Layout {
        Layout { pinyin: self.pinyin, keep_original: self.keep_original }
    }

    /// Leaves only the chosen part and verse in the song.
    pub(super) fn narrow(&self, song: &mut Song) -> Result<(), Refusal> {
        let same = |name: &str, wanted: &str| name.to_lowercase() == wanted.trim().to_lowercase();
        if let Some(wanted) = &self.part {
            let numbered = wanted
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1))
                .filter(|&index| index < song.parts.len());
            let Some(index) = song.parts.iter().position(|part| same(&part.name, wanted)).or(numbered) else {
                let parts: Vec<_> =
                    (1..).zip(&song.parts).map(|(number, part)| format!("{number} ({})", part.name)).collect();
                return Err(Refusal::invalid(
                    "part",
                    format!("there is no such part; the sung parts are {}", parts.join(", ")),
                ));
            };
            song.parts = vec![song.parts.swap_remove(index)];
        }
        if let Some(wanted) = &self.verse {
            let labels: std::collections::BTreeSet<_> =
                song.parts.iter().flat_map(|part| &part.verses).map(|verse| verse.label.clone()).collect();
            song.parts.iter_mut().for_each(|part| part.verses.retain(|verse| same(&verse.label, wanted)));
            song.parts.retain(|part| !part.verses.is_empty());
            if song.parts.is_empty() {
                return Err(Refusal::invalid(
                    "verse",
                    format!("there is no such verse; the verses are {}", Vec::from_iter(labels).join(", ")),
                ));
            }
        }
        Ok(())
    }
}
