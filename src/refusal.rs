//! Why a request cannot be served as it stands.

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub past_limit: bool,
    /// The field at fault, as in `lines[2].melody`.
    pub path: String,
    /// The first index in `path`.
    pub item: Option<usize>,
    pub message: String,
}

impl Refusal {
    pub fn invalid(path: impl Into<String>, message: impl ToString) -> Self {
        Self { past_limit: false, path: path.into(), item: None, message: message.to_string() }
    }

    /// `what` names the things counted, and `mend` says how to have fewer.
    pub fn unless_within(count: usize, limit: usize, path: &str, what: &str, mend: &str) -> Result<(), Self> {
        if count <= limit {
            return Ok(());
        }
        Err(Self {
            past_limit: true,
            ..Self::invalid(path, format!("{count} {what} is past the limit of {limit}; {mend}"))
        })
    }

    /// Places the fault inside one item of a list.
    pub fn inside(self, list: &str, index: usize) -> Self {
        let path = format!("{list}[{index}].{}", self.path).trim_end_matches('.').to_owned();
        Self { path, item: Some(index), ..self }
    }

    /// For a file, whose lines have no index that the user knows: `place` says where an item is.
    pub fn placed(self, place: impl FnOnce(usize) -> String) -> Self {
        let Some(item) = self.item else { return self };
        Self { path: String::new(), item: None, message: format!("{}: {}", place(item), self.message), ..self }
    }
}
