//! All reading and writing of YAML, with its merges and size limits.
//!
//! There are two parsers. Scenarios need lines and the spelling of scalars, so [`parse_tree`] uses
//! saphyr. Manifests must be read as kubectl reads them, so [`parse_value`] uses serde_yaml.
//! serde-saphyr only writes: its parser refuses `{count: >1}`, which stored scenarios may have.

mod error;
mod node;
mod scalar;
mod text;
mod tree;
mod value;
mod write;

pub use error::{Error, Origin, Result};
pub use node::{Content, MAX_SIZE, Node, too_large};
pub use serde_yaml::{Mapping, Value as Yaml};
pub use text::{decode, pasting_hint, read_at_most};
pub use tree::{MAX_SCENARIO_BYTES, decode_scenario, parse_tree};
pub use value::{Extent, as_json, one_value, parse_noting_duplicates, parse_value, typed};
pub use write::{to_json, to_value, to_yaml};
