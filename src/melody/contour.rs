//! How a melody moves between syllables and within one (GagaST, section 3.3.2).

use super::{Note, Pitch};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    LeapDown,
    StepDown,
    Level,
    StepUp,
    LeapUp,
}

impl Move {
    pub fn between(from: Pitch, to: Pitch) -> Self {
        match i16::from(to.midi()) - i16::from(from.midi()) {
            ..=-3 => Self::LeapDown,
            -2..=-1 => Self::StepDown,
            0 => Self::Level,
            1..=2 => Self::StepUp,
            3.. => Self::LeapUp,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Level,
    Rising,
    Falling,
    FallingRising,
    RisingFalling,
}

/// Below this, a curve or a distance is rounding error.
const NEGLIGIBLE: f64 = 1e-7;

impl Shape {
    /// Fits pitch as a quadratic of onset time, by least squares.
    pub(super) fn of(notes: &[Note]) -> Self {
        let pitches: Vec<f64> = notes.iter().map(|note| f64::from(note.pitch.midi())).collect();
        if pitches.iter().all(|high| pitches.iter().all(|low| high - low <= 1.0)) {
            return Self::Level;
        }
        let span: f64 = notes[..notes.len() - 1].iter().map(|note| note.duration).sum();
        let onsets = notes.iter().scan(0.0, |time, note| Some(std::mem::replace(time, *time + note.duration / span)));
        // Orthogonal terms can be fitted one at a time.
        let linear = centred(onsets.collect());
        let squares = centred(linear.iter().map(|time| time * time).collect());
        let skew = coefficient(&squares, &linear);
        let quadratic: Vec<f64> = squares.iter().zip(&linear).map(|(square, time)| square - skew * time).collect();
        let slope = coefficient(&pitches, &linear);
        let curve = coefficient(&pitches, &quadratic);
        let axis = (skew - slope / curve) / 2.0 - linear[0];
        let turns = notes.len() > 2 && curve.abs() > NEGLIGIBLE && axis > NEGLIGIBLE && axis < 1.0 - NEGLIGIBLE;
        match (turns, curve > 0.0, slope > 0.0) {
            (true, true, _) => Self::FallingRising,
            (true, false, _) => Self::RisingFalling,
            (false, _, true) => Self::Rising,
            (false, _, false) => Self::Falling,
        }
    }
}

fn centred(values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.into_iter().map(|value| value - mean).collect()
}

/// The least-squares multiple of `term` in `values`.
fn coefficient(values: &[f64], term: &[f64]) -> f64 {
    let dot = |other: &[f64]| other.iter().zip(term).map(|(a, b)| a * b).sum::<f64>();
    dot(values) / dot(term)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(notes: &[(i64, f64)]) -> Shape {
        let note = |&(midi, duration)| Note { pitch: Pitch::new(midi).unwrap(), duration };
        Shape::of(&notes.iter().map(note).collect::<Vec<_>>())
    }

    #[test]
    fn a_semitone_is_level() {
        assert_eq!(shape(&[(60, 1.0), (61, 1.0), (60, 1.0)]), Shape::Level);
    }

    #[test]
    fn two_notes_and_straight_lines_only_rise_or_fall() {
        assert_eq!(shape(&[(60, 1.0), (62, 3.0)]), Shape::Rising);
        assert_eq!(shape(&[(64, 1.0), (62, 1.0), (60, 1.0)]), Shape::Falling);
    }

    #[test]
    fn an_axis_between_the_onsets_is_a_turn() {
        assert_eq!(shape(&[(64, 1.0), (60, 1.0), (64, 1.0)]), Shape::FallingRising);
        assert_eq!(shape(&[(60, 0.5), (65, 2.0), (62, 1.0)]), Shape::RisingFalling);
    }

    #[test]
    fn an_axis_on_the_first_onset_is_no_turn() {
        assert_eq!(shape(&[(60, 1.0), (61, 1.0), (64, 1.0)]), Shape::Rising);
    }

    #[test]
    fn timing_decides_whether_a_run_turns() {
        assert_eq!(shape(&[(60, 1.0), (62, 1.0), (64, 1.0)]), Shape::Rising);
        assert_eq!(shape(&[(60, 0.25), (62, 2.0), (64, 1.0)]), Shape::RisingFalling);
    }
}
