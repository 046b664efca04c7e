//! The fields that a package's controller is meant to write into the package's own objects.

use crate::finding::Case;

pub const CASE: Case = Case::note(
    "a CA bundle or a webhook's `failurePolicy`",
    "Controllers set these fields once they run. If this one does, there is nothing to mend.",
);

pub fn includes(path: &str) -> bool {
    path.ends_with(".caBundle") || path.starts_with("webhooks[") && path.ends_with(".failurePolicy")
}
