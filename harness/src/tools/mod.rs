//! Finds the programs that a walk drives, and installs the missing ones.

mod cache;
mod checksum;
mod conda;
mod download;
mod error;
mod home;
mod identify;
mod install;
mod lookup;
mod package;
mod pins;
mod progress;
mod release;
#[cfg(test)]
mod tests;
mod tool;
mod toolbox;
mod version;
mod wanted;

pub use checksum::sha256_file;
pub use download::{download, is_loopback};
pub use error::ToolError;
pub use home::Home;
pub use lookup::Tools;
pub use package::DEFAULT_KUBERNETES;
pub use pins::{PINS_FILE, Pins};
pub use release::{go_arch, installable};
pub use tool::{Program, Tool};
pub use toolbox::Toolbox;
pub use version::Version;
