//! The Service behind an admission webhook: whether it could answer, and with which certificate.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use kube::Client;
use rustls::ServerConfig;
use rustls::client::verify_server_name;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::ParsedCertificate;
use serde_json::Value;

use super::pki::Authority;
use crate::kube::backends::{service, webhooks};
use crate::kube::{Id, Object, PodTemplate, items, text};

pub struct WebhookService {
    client: Client,
    pub id: Id,
}

impl WebhookService {
    /// The API server calls a Service as `NAME.NAMESPACE.svc`.
    pub fn of_host(host: &str, client: &Client) -> Option<Self> {
        let (name, namespace) = host.strip_suffix(".svc")?.split_once('.')?;
        let (client, id) = (client.clone(), Id::new("service", Some(namespace), name));
        Some(Self { client, id })
    }

    /// Whether it exists and, with `needs_pod`, selects a ready pod.
    pub async fn is_up(&self, needs_pod: bool) -> Option<bool> {
        let path = self.nearby(&format!("services/{}", self.id.name()))?;
        let service = Object::from_manifest(self.id.clone(), self.get(&path).await?);
        if !needs_pod {
            return Some(true);
        }
        let mut pods = self.list("pod", &self.nearby("pods")?).await?;
        pods.retain(|it| it.is("Ready") && it.terminating_since().is_none());
        let mut pods = pods.iter().filter_map(PodTemplate::of);
        Some(pods.any(|pod| pod.is_selected_by(&service)))
    }

    /// `None` if no admission webhook calls it, or if no Secret has the key for its `caBundle`.
    pub async fn tls_config(&self, authority: &Authority) -> Option<ServerConfig> {
        let host = format!("{}.{}.svc", self.id.name(), self.id.namespace()?);
        if !self.has_ca_bundle().await? {
            let own = authority.issue("webhook", None, &[&host]).ok()?;
            return tls_config(&host, own.certificate.as_bytes(), own.key.as_bytes());
        }
        let path = self.nearby("secrets?labelSelector=owner!%3Dhelm")?;
        self.list("secret", &path).await?.iter().find_map(|secret| {
            let files = || {
                secret
                    .typed::<BTreeMap<String, ByteString>>("/data")
                    .values()
            };
            files().find_map(|chain| files().find_map(|key| tls_config(&host, &chain.0, &key.0)))
        })
    }

    async fn has_ca_bundle(&self) -> Option<bool> {
        for kind in ["validating", "mutating"].map(|it| format!("{it}webhookconfiguration")) {
            let path = format!("/apis/admissionregistration.k8s.io/v1/{kind}s");
            let all = self.list(&kind, &path).await?;
            let mut configs = all.iter().flat_map(webhooks).map(|it| &it.client_config);
            if let Some(own) = configs.find(|it| service(&it.service).as_ref() == Some(&self.id)) {
                return Some(own.ca_bundle.is_some());
            }
        }
        None
    }

    fn nearby(&self, path: &str) -> Option<String> {
        let namespace = self.id.namespace()?;
        Some(format!("/api/v1/namespaces/{namespace}/{path}"))
    }

    async fn list(&self, kind: &str, path: &str) -> Option<Vec<Object>> {
        let object = |body: &Value| {
            let id = Id::new(kind, self.id.namespace(), text(&body["metadata"]["name"]));
            Object::from_manifest(id, body.clone())
        };
        let list = self.get(path).await?;
        Some(items(&list["items"]).iter().map(object).collect())
    }

    async fn get(&self, path: &str) -> Option<Value> {
        let request = http::Request::get(path).body(Vec::new()).ok()?;
        self.client.request(request).await.ok()
    }
}

/// `None` unless the two are a certificate for `host` and its key, as PEM.
fn tls_config(host: &str, chain: &[u8], key: &[u8]) -> Option<ServerConfig> {
    let chain = Vec::from_iter(CertificateDer::pem_slice_iter(chain).flatten());
    let certificate = ParsedCertificate::try_from(chain.first()?).ok()?;
    verify_server_name(&certificate, &ServerName::try_from(host).ok()?).ok()?;
    let builder = ServerConfig::builder_with_provider(crate::tls::provider());
    let builder = builder.with_safe_default_protocol_versions().ok()?;
    let key = PrivateKeyDer::from_pem_slice(key).ok()?;
    builder
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .ok()
}
