use std::collections::HashMap;

use tokenizers::{EncodeOptions, Tokenizer};

use super::ModelError;
use super::folder::Folder;
use crate::engine::Task;
use crate::search::Token;

/// Stands for a character that the model cannot write itself.
const UNKNOWN: Token = 1;

/// The target that ends a sentence of dialogue.
pub const END: &str = "</s>";

pub struct Vocabulary {
    tokenizer: Tokenizer,
    targets: Vec<String>,
    by_spelling: HashMap<String, Token>,
    /// For each target that is one character.
    characters: Vec<Option<char>>,
}

impl Vocabulary {
    pub(super) fn read(folder: &Folder) -> Result<Self, ModelError> {
        let (files, shape) = (&folder.manifest.files, &folder.manifest.shape);
        let tokenizer = tokenizers::from_str(&folder.text(&files.tokenizer)?)
            .map_err(|cause| ModelError::invalid(&files.tokenizer, cause))?;
        let targets: Vec<_> = folder.text(&files.targets)?.split_ascii_whitespace().map(str::to_owned).collect();
        let characters: Vec<_> = targets.iter().map(|target| target.parse().ok()).collect();
        for (file, found, expected) in [
            (&files.tokenizer, tokenizer.get_vocab_size(true), shape.source_vocabulary),
            (&files.targets, characters.len(), shape.target_vocabulary),
        ] {
            if found != expected {
                return Err(ModelError::invalid(
                    file,
                    format!("it has {found} entries, and the manifest says {expected}"),
                ));
            }
        }
        if folder.manifest.task == Task::Dialogue && !targets.iter().any(|target| target == END) {
            return Err(ModelError::invalid(&files.targets, format!("it lacks {END}")));
        }
        let by_spelling = targets.iter().cloned().zip(0..).collect();
        Ok(Self { tokenizer, targets, by_spelling, characters })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError> {
        // A typed "<mask>" is text, not a control token.
        let options = EncodeOptions::default().with_encode_special_tokens(true);
        let encodings = self.tokenizer.encode(text, &options).wait();
        let encodings = encodings.map_err(|cause| ModelError::invalid("tokenizer", cause))?;
        Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
    }

    pub fn source_token(&self, name: &str) -> Option<Token> {
        self.tokenizer.token_to_id(name)
    }

    /// As the list of targets spells it.
    pub fn target(&self, token: Token) -> &str {
        self.targets.get(token as usize).map_or("<unk>", String::as_str)
    }

    pub fn find_target(&self, spelling: &str) -> Option<Token> {
        self.by_spelling.get(spelling).copied()
    }

    pub fn character(&self, token: Token) -> Option<char> {
        self.characters.get(token as usize).copied().flatten()
    }

    pub fn token(&self, character: char) -> Token {
        self.find_target(character.encode_utf8(&mut [0; 4])).unwrap_or(UNKNOWN)
    }
}
