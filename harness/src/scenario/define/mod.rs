//! States each key once, and makes its reader, its writer and its JSON schema from that.
//!
//! ```text
//! define! {
//!     pub struct Image {
//!         /// The image's name and tag.
//!         name: String = key("name", text(image_name)).required(),
//!         /// A shell command that builds it, once per run.
//!         build: Option<String> = key("build", text(shell)),
//!     }
//! }
//! ```
//!
//! | Part | Is |
//! | --- | --- |
//! | `image_name` | A plain function from a YAML node to a value, or to an error at the node's line |
//! | `text(…)` | A [`Format`]: that function, with the matching writer and schema |
//! | `key(…)` | [`Keys`]: the format under a name in a map |
//! | The doc comment | The key's description in the schema |
//!
//! serde's derives cannot do this. Actions and subjects would need `flatten`, which loses each
//! value's line and spelling, and a reader must know what earlier steps did.

mod fields;
mod format;
mod keys;
mod types;

pub use super::context::Context;
pub(super) use super::error::{either, nearest, quoted, unknown};
pub(super) use super::names::*;
pub use crate::yaml::{Node, Result};
pub use fields::Fields;
pub use format::*;
pub use keys::*;
pub(super) use types::define;
