//! What keeps a run from telling whether, or from what, a chart must be audited.

use crate::git::CHECK_OUT_SUBMODULES;
use crate::wording::listed;

/// Its paths are as the user sees them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum BlindSpot {
    #[error(
        "{chart} must be audited, and this sparse checkout leaves out {file}. Add what the chart reads with `git sparse-checkout add`, or run `git sparse-checkout disable`."
    )]
    Sparse { chart: String, file: String },
    #[error(
        "The submodule {0} is not checked out, and may hold a chart or a part of one. {CHECK_OUT_SUBMODULES}"
    )]
    NotCheckedOut(String),
    #[error(
        "The submodule {0} is not at the commit that the repository names for it. Run `git submodule update --recursive`, or stage the commit that it is at."
    )]
    Behind(String),
    #[error(
        "This clone lacks the commit that the submodule {submodule} was at, so the earlier {chart} is unknown. Fetch it in the submodule: `git fetch origin {commit}`. If the submodule is gone, run `git submodule update --init` at the merge base once. On GitHub Actions, give actions/checkout `submodules: recursive` and `fetch-depth: 0`."
    )]
    EarlierCommit {
        chart: String,
        submodule: String,
        commit: String,
    },
    #[error(
        "{0} leads out of the Git repository, which cannot say whether it changed. Audit it in its own repository, and leave it out here with --exclude."
    )]
    Outside(String),
    #[error(
        "{0} has lost its Chart.yaml, and keeps its templates. Put the file back, or remove the folder."
    )]
    Remains(String),
    #[error(
        "{chart} may have been any of {}, which had its name. Move or remove one of them in a change of its own.",
        listed(earlier, usize::MAX)
    )]
    Origin { chart: String, earlier: Vec<String> },
}
