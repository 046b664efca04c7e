//! The Service behind an admission webhook: whether it could answer, and with which certificate.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::Client;
use rustls::ServerConfig;
use rustls::client::verify_server_name;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::ParsedCertificate;
use serde_json::Value;

use super::pki::Authority;
use crate::kube::{items, text};

pub struct WebhookService {
    client: Client,
    name: String,
    namespace: String,
}

impl WebhookService {
    /// The API server calls a Service as `NAME.NAMESPACE.svc`.
    pub fn of_host(host: &str, client: &Client) -> Option<Self> {
        let (name, namespace) = host.strip_suffix(".svc")?.split_once('.')?;
        Some(Self {
            client: client.clone(),
            name: name.into(),
            namespace: namespace.into(),
        })
    }

    /// Whether it exists and, with `needs_pod`, selects a ready pod.
    pub async fn is_up(&self, needs_pod: bool) -> Option<bool> {
        let service = self.get_nearby(&format!("services/{}", self.name)).await?;
        if !needs_pod {
            return Some(true);
        }
        let selector = service["spec"]["selector"].as_object()?;
        let is_serving = |pod: &Value| {
            let (metadata, conditions) = (&pod["metadata"], items(&pod["status"]["conditions"]));
            let is_ready = |it: &Value| it["type"] == "Ready" && it["status"] == "True";
            selector.iter().all(|(k, v)| metadata["labels"][k] == *v)
                && metadata["deletionTimestamp"].is_null()
                && conditions.iter().any(is_ready)
        };
        let pods = self.get_nearby("pods").await?;
        Some(items(&pods["items"]).iter().any(is_serving))
    }

    /// `None` if no admission webhook calls it, or if no Secret has the key for its `caBundle`.
    pub async fn tls_config(&self, authority: &Authority) -> Option<ServerConfig> {
        let host = format!("{}.{}.svc", self.name, self.namespace);
        if !self.has_ca_bundle().await? {
            let identity = authority.issue("webhook", None, &[&host]).ok()?;
            return tls_config(
                &host,
                identity.certificate.as_bytes(),
                identity.key.as_bytes(),
            );
        }
        let secrets = self
            .get_nearby("secrets?labelSelector=owner!%3Dhelm")
            .await?;
        items(&secrets["items"]).iter().find_map(|secret| {
            let values = secret["data"].as_object()?.values();
            let files = Vec::from_iter(values.filter_map(|it| STANDARD.decode(text(it)).ok()));
            let with_any_key =
                |chain: &Vec<u8>| files.iter().find_map(|key| tls_config(&host, chain, key));
            files.iter().find_map(with_any_key)
        })
    }

    async fn has_ca_bundle(&self) -> Option<bool> {
        for kind in ["validating", "mutating"] {
            let path = format!("/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations");
            let list = self.get(&path).await?;
            let webhooks = items(&list["items"])
                .iter()
                .flat_map(|it| items(&it["webhooks"]));
            let own = webhooks.map(|it| &it["clientConfig"]).find(|it| {
                it["service"]["name"] == *self.name && it["service"]["namespace"] == *self.namespace
            });
            if let Some(config) = own {
                return Some(config["caBundle"].is_string());
            }
        }
        None
    }

    async fn get_nearby(&self, path: &str) -> Option<Value> {
        self.get(&format!("/api/v1/namespaces/{}/{path}", self.namespace))
            .await
    }

    async fn get(&self, path: &str) -> Option<Value> {
        let request = http::Request::get(path).body(Vec::new()).ok()?;
        self.client.request(request).await.ok()
    }
}

impl fmt::Display for WebhookService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "service/{}/{}", self.namespace, self.name)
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
