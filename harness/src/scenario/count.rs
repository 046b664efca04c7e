//! `count`: a number, or a comparison such as `">= 1"`.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(n) => write!(f, "{n}"),
            Self::Not(n) => write!(f, "other than {n}"),
            Self::AtLeast(n) => write!(f, "at least {n}"),
            Self::MoreThan(n) => write!(f, "more than {n}"),
            Self::AtMost(n) => write!(f, "at most {n}"),
            Self::FewerThan(n) => write!(f, "fewer than {n}"),
        }
    }
}
