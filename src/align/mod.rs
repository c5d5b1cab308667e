//! GagaST's three fits of words to music. The search's penalties and a response's scores both come from [`fits`].

mod scores;

pub use scores::{Scores, Tally};

use crate::mandarin::{FOREIGN, Syllable, Tone};
use crate::melody::{Group, Move, Shape};

/// What the melody asks of one syllable. The default asks nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Slot {
    approach: Option<Move>,
    shape: Option<Shape>,
    /// A rest inside the line comes just before.
    pub after_rest: bool,
}

pub fn slots(melody: &[Group]) -> Vec<Slot> {
    let slot = |(index, group): (usize, &Group)| Slot {
        approach: index.checked_sub(1).and_then(|previous| group.move_from(&melody[previous])),
        shape: group.shape(),
        after_rest: index > 0 && group.rest_before() > 0.0,
    };
    melody.iter().enumerate().map(slot).collect()
}

/// How one syllable sits on its notes. `None` is where nothing applies.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Fit {
    pub inter: Option<bool>,
    pub intra: Option<bool>,
    pub rest: Option<bool>,
    /// The syllable continues a word, which is where a listener mishears.
    pub in_word: bool,
}

/// One fit for each syllable.
///
/// The end of a line can be judged before its start exists: its first move then fits if any tone before it would.
pub fn fits<'a>(slots: &'a [Slot], syllables: &'a [Syllable]) -> impl Iterator<Item = Fit> + 'a {
    syllables.iter().enumerate().map(|(index, syllable)| {
        let slot = slots.get(index).copied().unwrap_or_default();
        // A syllable sung in English has no tone to fit.
        let tone_of = |syllable: &'a Syllable| (syllable.character != FOREIGN).then_some(&syllable.reading.tone);
        let tone = tone_of(syllable).copied();
        let previous =
            index.checked_sub(1).map_or(Some(&Tone::ALL[..]), |at| tone_of(&syllables[at]).map(std::slice::from_ref));
        let is_listed = |((previous, tone), approach): ((&[Tone], Tone), Move)| {
            previous.iter().any(|&previous| moves(previous, tone).contains(&approach))
        };
        Fit {
            inter: previous.zip(tone).zip(slot.approach).map(is_listed),
            intra: slot.shape.zip(tone).map(|(shape, tone)| suits(shape, tone)),
            rest: (slot.after_rest && index > 0).then_some(syllable.starts_word),
            in_word: !syllable.starts_word,
        }
    })
}

/// The paper's Figure 5. The entry for two third tones already allows for their sandhi.
fn moves(previous: Tone, next: Tone) -> &'static [Move] {
    use Move::{LeapDown, LeapUp, Level, StepDown, StepUp};
    use Tone::{Dipping, Falling, High, Neutral, Rising};
    match (previous, next) {
        (_, Dipping) | (Falling, Falling | Neutral) => &[LeapDown, StepDown],
        (High, High) | (Neutral, Neutral) => &[StepDown, Level, StepUp],
        (High, Rising) | (High | Rising, Neutral) => &[StepDown, Level],
        (High | Rising, Falling) => &[StepUp],
        (Rising | Neutral, High | Rising) => &[Level, StepUp],
        (Dipping, High | Rising | Neutral) | (Neutral, Falling) => &[StepUp, LeapUp],
        (Dipping, Falling) | (Falling, High | Rising) => &[LeapUp],
    }
}

fn suits(shape: Shape, tone: Tone) -> bool {
    match shape {
        Shape::Level => true,
        Shape::Rising => matches!(tone, Tone::Rising | Tone::Dipping),
        Shape::Falling => tone == Tone::Falling,
        Shape::FallingRising => tone == Tone::Dipping,
        Shape::RisingFalling => false,
    }
}
