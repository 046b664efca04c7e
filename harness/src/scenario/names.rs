//! Which names Kubernetes, Helm and file systems accept.

use sha2::{Digest, Sha256};

const MAX_WALK_NAME: usize = 120;

/// Alphanumeric at both ends, with `between` allowed inside.
fn is_name(text: &str, between: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || between.contains(c))
}

fn is_dns_name(text: &str) -> bool {
    is_name(text, "-") && !text.contains(|c: char| c.is_ascii_uppercase())
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_name(text)
}

/// Unlike a label, one part of a subdomain has no limit of its own.
pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_name)
}

pub fn is_release(text: &str) -> bool {
    text.len() <= 53 && text.split('.').all(is_dns_label)
}

pub fn is_kind(text: &str) -> bool {
    is_name(text, "-.")
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && is_name(text, "-_."))
}

pub fn is_label_key(text: &str) -> bool {
    let name = match text.split_once('/') {
        Some((prefix, name)) if prefix.split('.').all(is_dns_label) => name,
        _ => text,
    };
    !name.is_empty() && is_label_value(name)
}

/// For packages and tags.
pub fn is_key(text: &str) -> bool {
    text.len() <= 63 && is_name(text, "-_.")
}

pub fn is_var(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && is_name(text, "-_")
}

/// The parts as one path component. Where that loses something, a hash keeps names apart.
pub fn walk_name(parts: &[&str]) -> String {
    let whole = parts.join("-");
    let safe = |c: char| c.is_alphanumeric() || "._".contains(c);
    let words = whole.split(|c| !safe(c)).filter(|word| !word.is_empty());
    let joined = Vec::from_iter(words).join("-").replace("..", "_");
    let name = joined.trim_matches(['.', '-']);
    if name == whole && !name.is_empty() && name.len() <= MAX_WALK_NAME {
        return whole;
    }
    let hash = hex::encode(&Sha256::digest(parts.join("\0"))[..4]);
    match &name[..name.floor_char_boundary(MAX_WALK_NAME - 9)] {
        "" => hash,
        name => format!("{}-{hash}", name.trim_end_matches('-')),
    }
}
