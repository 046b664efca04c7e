//! `count`: a number, or a comparison such as `">= 1"`.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(into = "String")]
pub enum Count {
    Exactly(usize),
    Not(usize),
    AtLeast(usize),
    MoreThan(usize),
    AtMost(usize),
    FewerThan(usize),
}

impl Count {
    pub fn admits(self, count: usize) -> bool {
        match self {
            Self::Exactly(n) => count == n,
            Self::Not(n) => count != n,
            Self::AtLeast(n) => count >= n,
            Self::MoreThan(n) => count > n,
            Self::AtMost(n) => count <= n,
            Self::FewerThan(n) => count < n,
        }
    }

    /// The operator as a scenario writes it, the same in words, and the number.
    fn parts(self) -> (&'static str, &'static str, usize) {
        match self {
            Self::Exactly(n) => ("", "", n),
            Self::Not(n) => ("!= ", "other than ", n),
            Self::AtLeast(n) => (">= ", "at least ", n),
            Self::MoreThan(n) => ("> ", "more than ", n),
            Self::AtMost(n) => ("<= ", "at most ", n),
            Self::FewerThan(n) => ("< ", "fewer than ", n),
        }
    }
}

impl From<Count> for String {
    fn from(count: Count) -> Self {
        let (operator, _, n) = count.parts();
        format!("{operator}{n}")
    }
}

impl std::str::FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim_start_matches(['<', '>', '=', '!', ' ']);
        let operator = text[..text.len() - digits.len()].trim();
        match (operator, digits.trim().parse()) {
            ("" | "=" | "==", Ok(n)) => Ok(Self::Exactly(n)),
            ("!=", Ok(n)) => Ok(Self::Not(n)),
            (">=", Ok(n)) => Ok(Self::AtLeast(n)),
            (">", Ok(n)) => Ok(Self::MoreThan(n)),
            ("<=", Ok(n)) => Ok(Self::AtMost(n)),
            ("<", Ok(n)) => Ok(Self::FewerThan(n)),
            _ => Err(format!(
                "`{text}` is not a count; write a number, or a comparison in quotes such as \">= 1\""
            )),
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, words, n) = self.parts();
        write!(f, "{words}{n}")
    }
}
