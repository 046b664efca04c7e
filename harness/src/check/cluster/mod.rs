//! The subjects on the cluster's objects, one to a file.

mod crds;
mod node_labels;
mod object;
mod objects;

use super::subject::Subject;
use crate::scenario::ClusterSubject;

pub fn subject(on: &ClusterSubject) -> &dyn Subject {
    match on {
        ClusterSubject::Object(check) => check,
        ClusterSubject::Objects(check) => check,
        ClusterSubject::Crds(check) => check,
        ClusterSubject::NodeLabels(check) => check,
    }
}
