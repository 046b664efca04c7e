//! Builds the facts of a step from YAML.
