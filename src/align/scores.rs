use super::Fit;

/// How many fit, of those that were judged.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    fitting: u32,
    judged: u32,
}

impl Tally {
    fn count(&mut self, fits: Option<bool>) {
        self.fitting += u32::from(fits == Some(true));
        self.judged += u32::from(fits.is_some());
    }

    pub fn share(self) -> Option<f64> {
        (self.judged > 0).then(|| f64::from(self.fitting) / f64::from(self.judged))
    }

    pub fn missed(self) -> u32 {
        self.judged - self.fitting
    }
}

/// The fits of a line, or of a whole song, added up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Scores {
    pub inter: Tally,
    pub inter_in_words: Tally,
    pub intra: Tally,
    pub rest: Tally,
}

impl FromIterator<Fit> for Scores {
    fn from_iter<I: IntoIterator<Item = Fit>>(fits: I) -> Self {
        let mut scores = Self::default();
        for fit in fits {
            scores.inter.count(fit.inter);
            scores.inter_in_words.count(fit.inter.filter(|_| fit.in_word));
            scores.intra.count(fit.intra);
            scores.rest.count(fit.rest);
        }
        scores
    }
}
