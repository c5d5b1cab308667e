//! Which lines rhyme, and on what.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::line::Plan;
use super::steering::Candidate;
use crate::english;
use crate::mandarin::{self, RhymeClass};
use crate::refusal::Refusal;

const LONGEST_SCHEME: usize = 32;
/// How many lines back an English rhyme is heard.
const EARSHOT: usize = 3;
/// In nats: a guess at the loss where none of a line's likely endings is in a class, and the price of none being possible.
const UNSEEN: f32 = 14.0;
const IMPOSSIBLE: f32 = 1000.0;

#[derive(Debug, Clone, Default, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Rhyme {
    #[default]
    Off,
    Auto,
    /// A letter for each line, or `-` for a free one.
    Scheme(Vec<u8>),
}

impl FromStr for Rhyme {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.replace(' ', "").to_ascii_lowercase().as_str() {
            "off" => Ok(Self::Off),
            "auto" => Ok(Self::Auto),
            // Starting from A keeps a mistyped word, such as "none", from passing as a scheme.
            scheme
                if scheme.len() <= LONGEST_SCHEME
                    && scheme.trim_start_matches('-').starts_with('a')
                    && scheme.bytes().all(|mark| mark.is_ascii_lowercase() || mark == b'-') =>
            {
                Ok(Self::Scheme(scheme.into()))
            }
            _ => Err(format!(
                "rhyme is off, auto, or a scheme such as AABB or -A-A: up to {LONGEST_SCHEME} letters, from A"
            )),
        }
    }
}

impl TryFrom<String> for Rhyme {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl Rhyme {
    /// Pairs of indices of lines that are to rhyme. Blank lines are passed over.
    pub fn pairs(&self, lines: &[&str]) -> Vec<(usize, usize)> {
        let sung: Vec<usize> = (0..lines.len()).filter(|&index| !lines[index].trim().is_empty()).collect();
        let last_words: Vec<_> =
            sung.iter().filter(|_| *self == Self::Auto).map(|&index| english::last_word(lines[index])).collect();
        let partner = |at: usize| match self {
            Self::Off => None,
            Self::Auto => (at.saturating_sub(EARSHOT)..at).rev().find(|&earlier| {
                let in_one_stanza = sung[at] - sung[earlier] == at - earlier;
                in_one_stanza
                    && last_words[at]
                        .as_ref()
                        .zip(last_words[earlier].as_ref())
                        .is_some_and(|(a, b)| english::rhymes(a, b))
            }),
            Self::Scheme(marks) => {
                let place = at % marks.len();
                marks[..place]
                    .iter()
                    .position(|&mark| mark == marks[place] && mark != b'-')
                    .map(|first| at - place + first)
            }
        };
        (0..sung.len()).filter_map(|at| Some((sung[partner(at)?], sung[at]))).collect()
    }
}

/// The sets of lines that the pairs link.
pub(super) fn groups(pairs: &[(usize, usize)], lines: usize) -> Vec<Vec<usize>> {
    let mut leaders: Vec<usize> = (0..lines).collect();
    let leader = |leaders: &[usize], line| {
        std::iter::successors(Some(line), |&line: &usize| Some(leaders[line]).filter(|&next| next != line))
            .last()
            .unwrap_or(line)
    };
    for &(first, second) in pairs {
        let follower = leader(&leaders, second);
        leaders[follower] = leader(&leaders, first);
    }
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    (0..lines).for_each(|line| groups.entry(leader(&leaders, line)).or_default().push(line));
    // Past this a class has too few good characters to end each line differently, and nobody hears that far back.
    groups
        .into_values()
        .filter(|group| group.len() > 1)
        .flat_map(|group| group.chunks(LONGEST_SCHEME).map(<[usize]>::to_vec).collect::<Vec<_>>())
        .collect()
}

/// How a line must end.
#[derive(Debug, Clone)]
pub(super) struct Ending {
    pub class: RhymeClass,
    /// A character does not rhyme with itself.
    pub barred: Vec<char>,
}

impl Ending {
    /// A word may be given, since it settles its last character's reading.
    pub fn rhyming_with(text: &str) -> Result<Self, Refusal> {
        let last = mandarin::read(&mandarin::to_simplified(text)).pop();
        let ending =
            last.and_then(|last| Some(Self { class: RhymeClass::of(last.reading)?, barred: vec![last.character] }));
        ending.ok_or_else(|| Refusal::invalid("rhymes_with", "give a Han character that has a rhyme"))
    }
}

/// Lines whose English ends in the same word may end in the same character.
fn must_differ(first: &Plan, second: &Plan) -> bool {
    first.last_word != second.last_word
}

/// What one class would cost a group, and the last character that each line would then have.
fn try_class(
    class: RhymeClass,
    order: &[usize],
    plans: &[Plan],
    surveys: &[Vec<Candidate>],
) -> (f32, Vec<(usize, Option<char>)>) {
    let (mut cost, mut chosen) = (0.0, Vec::<(usize, Option<char>)>::new());
    for &line in order {
        let (plan, survey) = (&plans[line], &surveys[line]);
        let is_taken = |last| {
            plan.ends_freely()
                && chosen.iter().any(|&(other, taken)| taken == Some(last) && must_differ(plan, &plans[other]))
        };
        let best = survey.iter().find(|candidate| candidate.rhyme == Some(class) && !is_taken(candidate.last));
        cost += match best {
            Some(best) => survey[0].score - best.score,
            None if could_end_in(class, plan) => UNSEEN,
            None => IMPOSSIBLE,
        };
        chosen.push((line, best.map(|best| best.last)));
    }
    (cost, chosen)
}

fn could_end_in(class: RhymeClass, plan: &Plan) -> bool {
    plan.ends_freely() && plan.ending.as_ref().is_none_or(|ending| ending.class == class)
}

/// Gives a group the class that costs its lines the least. `surveys` has each line's best text for each likely ending.
pub(super) fn choose(
    group: &[usize],
    plans: &mut [Plan],
    surveys: &[Vec<Candidate>],
    insist: bool,
) -> Result<(), Refusal> {
    // The line that chooses first gets its favourite character.
    let mut orders = [group.to_vec(), group.iter().rev().copied().collect()];
    orders.iter_mut().for_each(|order| order.sort_by_key(|&line| plans[line].ends_freely()));
    let tries = RhymeClass::all()
        .flat_map(|class| orders.each_ref().map(|order| (class, try_class(class, order, plans, surveys))));
    let Some((class, (_, chosen))) = tries.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else { return Ok(()) };
    for &(line, last) in &chosen {
        if last.is_some() || could_end_in(class, &plans[line]) {
            let others = chosen.iter().filter(|&&(other, _)| must_differ(&plans[line], &plans[other]));
            let barred: Vec<char> = others.filter_map(|(_, last)| *last).collect();
            plans[line].ending.get_or_insert(Ending { class, barred: Vec::new() }).barred.extend(barred);
        } else if insist && plans[line].ending_is_demanded {
            let message = format!(
                "the rhyme scheme needs this line to end in the class {}, which its locked ending or rhymes_with rules out",
                class.name()
            );
            return Err(Refusal::invalid(if plans[line].ending.is_some() { "rhymes_with" } else { "locked" }, message)
                .inside("lines", line));
        } else {
            plans[line].warnings.push("the line's ending is fixed, so it does not rhyme with its group".into());
        }
    }
    Ok(())
}

/// Bars each last character that an earlier line of the group has, and gives the lines to search again.
pub(super) fn bar_repeats(group: &[usize], plans: &mut [Plan], found: &[Vec<Candidate>]) -> Vec<usize> {
    let last = |line: usize| found[line].first().map(|best| best.last);
    let mut again = Vec::new();
    for (at, &line) in group.iter().enumerate() {
        let repeated = last(line).filter(|_| {
            group[..at].iter().any(|&earlier| last(earlier) == last(line) && must_differ(&plans[line], &plans[earlier]))
        });
        if let (Some(repeated), Some(ending)) = (repeated, &mut plans[line].ending)
            && !ending.barred.contains(&repeated)
        {
            ending.barred.push(repeated);
            again.push(line);
        }
    }
    again
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linked(rhyme: &str, lines: &[&str]) -> Vec<Vec<usize>> {
        groups(&rhyme.parse::<Rhyme>().unwrap().pairs(lines), lines.len())
    }

    #[test]
    fn a_scheme_repeats_and_passes_over_blank_lines() {
        assert_eq!(linked("AABB", &["a", "b", "", "c", "d", "e", "f", "g"]), [[0, 1], [3, 4], [5, 6]]);
        assert_eq!(linked("-a-a", &["a"; 8]), [[1, 3], [5, 7]]);
        assert!("none".parse::<Rhyme>().is_err());
    }

    #[test]
    fn auto_follows_the_english_within_a_stanza() {
        assert_eq!(linked("auto", &["the sound", "like me!", "am found", "I see", "", "the tree"]), [[0, 2], [1, 3]]);
    }
}
