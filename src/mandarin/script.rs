//! Simplified and traditional characters. Whole lines are converted, since a character's form depends on its word.

use std::sync::LazyLock;

use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;

fn built_in(config: BuiltinConfig) -> OpenCC {
    OpenCC::from_config(config).expect("the built-in tables load")
}

static TO_TRADITIONAL: LazyLock<OpenCC> = LazyLock::new(|| built_in(BuiltinConfig::S2tw));
static TO_SIMPLIFIED: LazyLock<OpenCC> = LazyLock::new(|| built_in(BuiltinConfig::T2s));
static FROM_TAIWAN: LazyLock<OpenCC> = LazyLock::new(|| built_in(BuiltinConfig::Tw2s));

/// In the forms used in Taiwan. These tables change characters and never wording, so the length stays.
pub fn to_traditional(text: &str) -> String {
    TO_TRADITIONAL.convert(text)
}

/// Text that is already simplified comes back as it is.
pub fn to_simplified(text: &str) -> String {
    let simplified = TO_SIMPLIFIED.convert(text);
    if !text.contains('著') {
        return simplified;
    }
    // Only Taiwan's table knows where 著 is 着. It knows 显著 only in traditional characters, and would turn 么 into 幺.
    let from_taiwan = FROM_TAIWAN.convert(&to_traditional(&simplified));
    simplified
        .chars()
        .zip(from_taiwan.chars())
        .map(|(usual, taiwan)| if usual == '著' { taiwan } else { usual })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_converted_by_its_words() {
        assert_eq!(to_traditional("白发的王后走了千里"), "白髮的王后走了千里");
        assert_eq!(to_simplified("看著著名的白髮，为什么"), "看着著名的白发，为什么");
        assert_eq!(to_simplified("显著"), "显著");
    }
}
