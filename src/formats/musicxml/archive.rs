//! The zip container of an `.mxl` file.

use std::io::{Cursor, Read, Write};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::config::Limits;
use crate::formats::{FileError, Format, text};

const CONTAINER: &str = "META-INF/container.xml";
const NEW_SCORE: &str = "score.musicxml";

pub struct Archive {
    zip: ZipArchive<Cursor<std::sync::Arc<[u8]>>>,
    score: String,
}

fn damaged(cause: impl std::fmt::Display) -> FileError {
    FileError::damaged(Format::Mxl, format!("its zip archive cannot be read ({cause})"))
}

impl Archive {
    /// The archive, and the score inside it.
    pub fn open(bytes: &[u8], limits: &Limits) -> Result<(Self, Vec<u8>), FileError> {
        let mut archive =
            Self { zip: ZipArchive::new(Cursor::new(bytes.into())).map_err(damaged)?, score: String::new() };
        let named = if archive.zip.index_for_name(CONTAINER).is_some() {
            let container = text::decode(&archive.unzip(CONTAINER, limits)?);
            let container = super::parse(container.trim_start())?;
            container.descendants().find_map(|node| node.attribute("full-path")).map(str::to_owned)
        } else {
            let is_score = |name: &str| {
                Format::Musicxml.extensions().iter().any(|extension| name.to_lowercase().ends_with(extension))
            };
            archive.zip.file_names().flatten().find(|name| is_score(name)).map(String::from)
        };
        archive.score = named.ok_or_else(|| {
            FileError::Unreadable("this zip archive holds no MusicXML score, so its format is unknown".into())
        })?;
        let score = archive.unzip(&archive.score.clone(), limits)?;
        Ok((archive, score))
    }

    fn unzip(&mut self, name: &str, limits: &Limits) -> Result<Vec<u8>, FileError> {
        let file = self.zip.by_name(name).map_err(damaged)?;
        let within = |size| FileError::unless_within(size, limits.unzipped_bytes, "bytes unzipped");
        within(usize::try_from(file.size()).unwrap_or(usize::MAX))?;
        // The stated size may lie.
        let mut bytes = Vec::new();
        file.take(limits.unzipped_bytes as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        within(bytes.len())?;
        Ok(bytes)
    }

    /// The original archive with its score replaced, or else a new one.
    pub fn pack(original: Option<&Self>, score: &[u8]) -> Result<Vec<u8>, FileError> {
        let pack = || -> ZipResult<Vec<u8>> {
            let mut packed = ZipWriter::new(Cursor::new(Vec::new()));
            let deflated = SimpleFileOptions::default().compression_level(Some(3));
            if let Some(original) = original {
                let mut zip = original.zip.clone();
                for index in (0..zip.len()).filter(|index| Some(*index) != original.zip.index_for_name(&original.score))
                {
                    packed.raw_copy_file(zip.by_index_raw(index)?)?;
                }
            } else {
                packed.start_file(
                    "mimetype",
                    SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
                )?;
                packed.write_all(b"application/vnd.recordare.musicxml")?;
                packed.start_file(CONTAINER, deflated)?;
                write!(
                    packed,
                    r#"<?xml version="1.0" encoding="UTF-8"?><container><rootfiles><rootfile full-path="{NEW_SCORE}"/></rootfiles></container>"#
                )?;
            }
            packed.start_file(original.map_or(NEW_SCORE, |original| &original.score), deflated)?;
            packed.write_all(score)?;
            Ok(packed.finish()?.into_inner())
        };
        pack().map_err(damaged)
    }
}
