use std::collections::HashMap;

use tokenizers::{EncodeOptions, Tokenizer};

use super::ModelError;
use super::folder::Folder;
use crate::search::Token;

/// Stands for a character that the model cannot write itself.
const UNKNOWN: Token = 1;

pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// `None` for the model's control tokens.
    characters: Vec<Option<char>>,
    tokens: HashMap<char, Token>,
}

impl Vocabulary {
    pub(super) fn read(folder: &Folder) -> Result<Self, ModelError> {
        let (files, shape) = (&folder.manifest.files, &folder.manifest.shape);
        let tokenizer = tokenizers::from_str(&folder.text(&files.tokenizer)?)
            .map_err(|cause| ModelError::invalid(&files.tokenizer, cause))?;
        let characters: Vec<_> =
            folder.text(&files.characters)?.split_whitespace().map(|row| row.parse().ok()).collect();
        for (file, found, expected) in [
            (&files.tokenizer, tokenizer.get_vocab_size(true), shape.source_vocabulary),
            (&files.characters, characters.len(), shape.target_vocabulary),
        ] {
            if found != expected {
                return Err(ModelError::invalid(
                    file,
                    format!("it has {found} entries, and the manifest says {expected}"),
                ));
            }
        }
        let tokens = characters.iter().zip(0..).filter_map(|(character, token)| Some(((*character)?, token))).collect();
        Ok(Self { tokenizer, characters, tokens })
    }

    pub fn encode(&self, english: &str) -> Result<Vec<Token>, ModelError> {
        // A typed "<mask>" is text, not a control token.
        let options = EncodeOptions::default().with_encode_special_tokens(true);
        let encodings = self.tokenizer.encode(english, &options).wait();
        let encodings = encodings.map_err(|cause| ModelError::invalid("tokenizer", cause))?;
        Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
    }

    pub fn character(&self, token: Token) -> Option<char> {
        self.characters.get(token as usize).copied().flatten()
    }

    pub fn token(&self, character: char) -> Token {
        self.tokens.get(&character).copied().unwrap_or(UNKNOWN)
    }
}
