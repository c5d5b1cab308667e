//! Spells out digits, which the model does not read.

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(usize, &str); 3] = [(1_000_000, "million"), (1000, "thousand"), (100, "hundred")];
const ORDINALS: [(&str, &str); 8] = [
    ("one", "first"),
    ("two", "second"),
    ("three", "third"),
    ("five", "fifth"),
    ("eight", "eighth"),
    ("nine", "ninth"),
    ("twelve", "twelfth"),
    ("y", "ieth"),
];

fn cardinal(number: usize) -> String {
    let (head, rest) = match SCALES.iter().find(|(size, _)| number >= *size) {
        Some((size, name)) => (format!("{} {name}", cardinal(number / size)), number % size),
        None if number >= 20 => (TENS[number / 10 - 2].to_owned(), number % 10),
        None => (SMALL[number].to_owned(), 0),
    };
    if rest == 0 { head } else { format!("{head} {}", cardinal(rest)) }
}

fn spell(written: &str) -> String {
    let digits = written.replace(',', "");
    match digits.parse::<usize>() {
        Ok(year @ (1110..2000 | 2010..2100)) if written.len() == 4 && year % 100 >= 10 => {
            format!("{} {}", cardinal(year / 100), cardinal(year % 100))
        }
        Ok(number @ ..1_000_000_000) if !digits.starts_with('0') => cardinal(number),
        _ => digits.bytes().map(|digit| SMALL[usize::from(digit - b'0')]).collect::<Vec<_>>().join(" "),
    }
}

fn ordinal(cardinal: &str) -> String {
    let irregular = ORDINALS.iter().find_map(|(end, new)| Some(format!("{}{new}", cardinal.strip_suffix(end)?)));
    irregular.unwrap_or_else(|| format!("{cardinal}th"))
}

pub(super) fn spell_all(text: &str) -> String {
    let digits_in = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (mut spelled, mut unread) = (String::new(), text);
    while let Some(start) = unread.find(|character: char| character.is_ascii_digit()) {
        let mut end = start + digits_in(&unread[start..]);
        while unread[end..].strip_prefix(',').is_some_and(|after| digits_in(after) == 3) {
            end += 4;
        }
        let mut number = spell(&unread[start..end]);
        let suffix = unread[end..].split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        if ["st", "nd", "rd", "th"].contains(&suffix.to_ascii_lowercase().as_str()) {
            (number, end) = (ordinal(&number), end + 2);
        }
        spelled.extend([&unread[..start], " ", &number, " "]);
        unread = &unread[end..];
    }
    spelled + unread
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_as_sung() {
        for (written, sung) in [
            ("16", "sixteen"),
            ("10,000 miles", "ten thousand miles"),
            ("1,2", "one , two"),
            ("in 1969", "in nineteen sixty nine"),
            ("the 21st, the 30th", "the twenty first , the thirtieth"),
            ("007", "zero zero seven"),
        ] {
            assert_eq!(spell_all(written).split_whitespace().collect::<Vec<_>>().join(" "), sung);
        }
    }
}
