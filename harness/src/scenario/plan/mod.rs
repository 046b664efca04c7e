//! From files to walks: discovery, includes, vars and the matrix.

pub mod detect;
pub mod discover;
pub mod include;
pub mod matrix;
pub mod one_walk;
pub mod vars;
