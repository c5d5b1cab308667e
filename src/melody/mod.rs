//! Notes, the groups of them that carry one syllable each, and how they move.

mod contour;
mod pitch;

pub use contour::{Move, Shape};
pub use pitch::Pitch;

/// Longer than any note or rest that is sung, in quarter notes. It keeps sums and fits finite.
pub const LONGEST: f64 = 100_000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Note {
    pub pitch: Pitch,
    /// In quarter notes.
    pub duration: f64,
}

/// The notes sung on one syllable: at least one, each of a positive length.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    notes: Vec<Note>,
    rest_before: f64,
    spoken: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum GroupError {
    #[error("a group needs at least one note")]
    Empty,
    #[error("a duration of {0} is not possible; give quarter notes, above 0 and at most {LONGEST}")]
    Duration(f64),
    #[error("a rest of {0} is not possible; give quarter notes, from 0 to {LONGEST}")]
    Rest(f64),
}

impl Group {
    pub fn new(notes: Vec<Note>, rest_before: f64) -> Result<Self, GroupError> {
        if notes.is_empty() {
            return Err(GroupError::Empty);
        }
        if let Some(note) = notes.iter().find(|note| !(note.duration > 0.0 && note.duration <= LONGEST)) {
            return Err(GroupError::Duration(note.duration));
        }
        if !(0.0..=LONGEST).contains(&rest_before) {
            return Err(GroupError::Rest(rest_before));
        }
        Ok(Self { notes, rest_before, spoken: false })
    }

    /// A spoken or rapped syllable has a rhythm, and its pitches mean nothing.
    pub fn spoken(self, spoken: bool) -> Self {
        Self { spoken, ..self }
    }

    pub fn is_spoken(&self) -> bool {
        self.spoken
    }

    pub fn drop_rest(&mut self) {
        self.rest_before = 0.0;
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn rest_before(&self) -> f64 {
        self.rest_before
    }

    /// The move from the first note of `previous` to the first note of this group.
    pub fn move_from(&self, previous: &Group) -> Option<Move> {
        (!self.spoken && !previous.spoken).then(|| Move::between(previous.notes[0].pitch, self.notes[0].pitch))
    }

    /// Only a melisma has a shape.
    pub fn shape(&self) -> Option<Shape> {
        (self.notes.len() > 1 && !self.spoken).then(|| Shape::of(&self.notes))
    }

    /// One group for each note. The rest stays before the first.
    pub fn split(&self) -> impl Iterator<Item = Group> {
        self.notes.iter().enumerate().map(|(index, &note)| Group {
            notes: vec![note],
            rest_before: if index == 0 { self.rest_before } else { 0.0 },
            spoken: self.spoken,
        })
    }
}
