//! Asks the server how it would take a manifest, without storing it.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::client::with_timeout;
use super::{Api, ApiError};
use crate::kube::{FIELD_MANAGER, Object, Snapshot, remove_ca_bundle, text};

const CRD_DRY_RUN: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All";
const UNUSED_NAME: &str = "kindwalk-dry-run";

#[derive(Clone, Copy, PartialEq)]
pub enum DryRun {
    Apply,
    Create,
}

impl Api {
    /// Unknown fields are refused, as they are for kubectl.
    pub async fn dry_run(
        &self,
        manifest: &Object,
        mode: DryRun,
        now: &Snapshot,
    ) -> Result<(), ApiError> {
        match self.send_dry::<IgnoredAny>(manifest, mode, now).await {
            // The name is looked up last, once the object has been validated and admitted.
            Ok(_) | Err(ApiError::Refused { code: 409, .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// The object as a create would store it, even if it exists.
    pub async fn as_created(&self, manifest: &Object, now: &Snapshot) -> Result<Object, ApiError> {
        let (id, mut body) = (manifest.id.clone(), manifest.body.clone());
        let rename = |body: &mut Value, name: &str| {
            (body.pointer_mut("/metadata/name").into_iter()).for_each(|it| *it = name.into());
        };
        rename(&mut body, UNUSED_NAME);
        let renamed = Object::from_manifest(id.clone(), body);
        let mut stored = self.send_dry(&renamed, DryRun::Create, now).await?;
        rename(&mut stored, id.name());
        let metadata = stored.get_mut("metadata").and_then(Value::as_object_mut);
        metadata.and_then(|it| it.remove("managedFields"));
        Ok(Object::from_manifest(id, stored))
    }

    async fn send_dry<T: DeserializeOwned>(
        &self,
        manifest: &Object,
        mode: DryRun,
        now: &Snapshot,
    ) -> Result<T, ApiError> {
        let (id, version) = (&manifest.id, text(&manifest.body["apiVersion"]));
        let not_served = || ApiError::Refused {
            code: 404,
            message: format!(
                "{version} {} is no longer served",
                text(&manifest.body["kind"])
            ),
        };
        let plural = &now.store(id.kind()).ok_or_else(not_served)?.kind.plural;
        let root = if version.contains('/') { "apis" } else { "api" };
        let scope = id.namespace().map(|name| format!("namespaces/{name}/"));
        let path = format!("/{root}/{version}/{}{plural}", scope.unwrap_or_default());
        let query = format!("dryRun=All&fieldValidation=Strict&fieldManager={FIELD_MANAGER}");
        let (request, content_type) = match mode {
            DryRun::Create => (
                http::Request::post(format!("{path}?{query}")),
                "application/json",
            ),
            DryRun::Apply => (
                http::Request::patch(format!("{path}/{}?{query}&force=true", id.name())),
                "application/apply-patch+yaml",
            ),
        };
        let request = request.header(http::header::CONTENT_TYPE, content_type);
        let request = request.body(manifest.body.to_string().into_bytes());
        let request = request.map_err(ApiError::unreachable)?;
        match with_timeout(self.0.request(request)).await {
            Err(ApiError::Refused { code: 404, message }) if !message.contains("namespaces") => {
                Err(not_served())
            }
            answer => answer,
        }
    }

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
        let request = http::Request::post(CRD_DRY_RUN)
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
