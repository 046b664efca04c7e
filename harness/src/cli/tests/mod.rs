//! Writes the manual's generated pages, and checks its examples and links. The command line is
//! the one module that sees the flags, the scenario's keys and the rules.

mod commands_page;
mod examples;
mod keys_page;
mod links;
mod page;
mod rules_page;
