//! Asks the server how it would store a CRD, without storing it.

use serde_json::Value;

use super::client::with_timeout;
use super::{Api, ApiError};
use crate::kube::{remove_ca_bundle, text};

const DRY_RUN: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All";

impl Api {
    /// The CRD's `spec` after server defaults.
    pub async fn defaulted_spec(&self, mut crd: Value) -> Result<Value, ApiError> {
        let group = crd["spec"]["group"].clone();
        // Under another group, since a dry run too is refused when the name is taken.
        let other_group = format!("dry-run.{}", text(&group));
        let name = format!("{}.{other_group}", text(&crd["spec"]["names"]["plural"]));
        for (path, value) in [("/metadata/name", name), ("/spec/group", other_group)] {
            if let Some(field) = crd.pointer_mut(path) {
                *field = value.into();
            }
        }
        if let Some(Value::Object(metadata)) = crd.get_mut("metadata") {
            metadata.remove("resourceVersion");
        }
        // The server would refuse a placeholder for the certificate that is injected later.
        if let Some(spec) = crd.get_mut("spec") {
            remove_ca_bundle(spec);
        }
        let request = http::Request::post(DRY_RUN)
            .header(http::header::CONTENT_TYPE, "application/json")
            .body(crd.to_string().into_bytes())
            .map_err(ApiError::unreachable)?;
        let mut stored: Value = with_timeout(self.0.request(request)).await?;
        let mut spec = stored.get_mut("spec").map(Value::take).unwrap_or_default();
        if let Some(field) = spec.get_mut("group") {
            *field = group;
        }
        Ok(spec)
    }
}
