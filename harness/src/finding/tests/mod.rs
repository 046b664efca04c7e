//! What holds for all rules. Each rule's own tests are in its file.

mod accepting;
mod authors;
mod causes;
mod definitions;
mod mending;
mod options;
mod renders;
mod simulated_hooks;
mod tracking;
