//! Splits and sorts manifests.
