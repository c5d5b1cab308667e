//! Counts the ways in which a line says a thing again. `repeats` is how often its source says any one word.

use super::Token;

fn stutters_at_end(written: &[Token], repeats: usize) -> bool {
    let end = written.len();
    let doubled = |size: usize| written[..end - size].ends_with(&written[end - size..]);
    (repeats <= 2 && written[..end - 1].ends_with(&written[end - 2..])) || (repeats <= 1 && (2..=end / 2).any(doubled))
}

/// A token thrice, or a phrase twice, in a row.
pub fn stutters(tokens: &[Token], repeats: usize) -> usize {
    (3..=tokens.len()).filter(|&end| stutters_at_end(&tokens[..end], repeats)).count()
}

/// A pair of tokens that comes back later, and is no stutter.
pub fn echoes(tokens: &[Token], repeats: usize) -> usize {
    let comes_back = |end: usize| tokens[..end - 1].windows(2).any(|pair| pair == &tokens[end - 2..end]);
    (3..=tokens.len())
        .filter(|&end| repeats <= 1 && comes_back(end) && !stutters_at_end(&tokens[..end], repeats))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(text: &str, repeats: usize) -> (usize, usize) {
        let tokens: Vec<Token> = text.chars().map(Token::from).collect();
        (stutters(&tokens, repeats), echoes(&tokens, repeats))
    }

    #[test]
    fn saying_a_thing_again_counts_and_a_doubled_word_does_not() {
        assert_eq!(counted("慢慢地走", 1), (0, 0));
        assert_eq!(counted("晚安晚安", 1), (1, 0));
        assert_eq!(counted("好好好", 2), (1, 0));
        assert_eq!((counted("晚安晚安", 2), counted("好好好", 3)), ((0, 0), (0, 0)));
        assert_eq!(counted("晚安吧晚安", 1), (0, 1));
    }
}
