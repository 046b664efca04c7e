//! What a route makes of a package's documents before it applies them.

use crate::manifest::argocd::Application;
use crate::manifest::{Document, Installation, ManifestError, Scopes};
use crate::record::{CoverageGap, Recorder, Via};

/// `recorder` is told of the objects that the route would never apply.
pub fn as_taken_by(
    via: Via,
    documents: Vec<Document>,
    installation: &Installation,
    scopes: &impl Scopes,
    recorder: Option<&Recorder>,
) -> Result<Vec<Document>, ManifestError> {
    if !via.rules().tracks_objects {
        return Ok(documents);
    }
    let Application {
        documents,
        excluded,
    } = Application::new(documents, installation, scopes)?;
    let ids = Vec::from_iter(
        excluded
            .iter()
            .map(|it| it.id_in(&installation.namespace, scopes)),
    );
    if let Some(recorder) = recorder.filter(|_| !ids.is_empty()) {
        recorder.emit(CoverageGap::ExcludedFromSync(ids));
    }
    Ok(documents)
}
