//! `logs` and `http`: the two checks that no watch can serve, and that are asked again instead.

use std::time::{Duration, Instant};

use super::walker::Walker;
use crate::api::{ApiError, HttpReply, HttpRequest, LogSource};
use crate::check::{self, CheckError, pods};
use crate::model::Verdict;
use crate::process::clean_text;
use crate::scenario::{Check, HttpCheck, LogsCheck};

const PAUSE: Duration = Duration::from_millis(250);

impl Walker<'_> {
    pub async fn probe(
        &self,
        check: &Check,
        ask: impl AsyncFn() -> Result<Verdict, CheckError>,
    ) -> Verdict {
        if self.is_simulated() {
            return Verdict::unknown(
                "no container runs on the local provider; set `cluster.containers: true`, and walk it on kind",
            );
        }
        let started = Instant::now();
        loop {
            let verdict = match ask().await {
                Err(misuse @ CheckError::Invalid(_)) => return misuse.into(),
                answer => answer.unwrap_or_else(Verdict::from),
            };
            if verdict.is_true() || started.elapsed() >= check.timeout() {
                return verdict;
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    pub async fn read_logs(&self, check: &LogsCheck) -> Result<Verdict, CheckError> {
        self.mirror
            .sync_kinds(&["pod", &check.object.kind])
            .await
            .map_err(unreadable)?;
        let pods = pods::pods_of(&check.object, &self.mirror.now())?;
        let is_wanted = |source: &LogSource| {
            check
                .container
                .as_ref()
                .is_none_or(|name| *name == source.container)
        };
        let (mut text, mut is_truncated) = (String::new(), false);
        for pod in &pods {
            let sources: Vec<LogSource> = LogSource::all_of(pod)
                .into_iter()
                .filter(is_wanted)
                .collect();
            // Else `lacks` would pass on a log that was never written.
            if sources.is_empty() {
                let which = check
                    .container
                    .as_ref()
                    .map(|name| format!(" named {name}"));
                return Err(CheckError::Missing(format!(
                    "no container{} has started in {}",
                    which.unwrap_or_default(),
                    pod.id
                )));
            }
            for source in sources {
                let log = self.mirror.api().log(&source).await.map_err(unreadable)?;
                is_truncated |= LogSource::is_truncated(&log);
                text.extend(clean_text(&log).lines().flat_map(|line| [line, "\n"]));
            }
        }
        Ok(check::text::judge(&check.text, &text, is_truncated))
    }

    pub async fn call(&self, check: &HttpCheck) -> Result<Verdict, CheckError> {
        self.mirror
            .sync_kinds(&["pod", &check.object.kind])
            .await
            .map_err(unreadable)?;
        let (pod, port) = pods::endpoint(check, &self.mirror.now())?;
        let request = HttpRequest {
            port,
            method: &check.method,
            path: &check.path,
            body: check.body.as_deref().unwrap_or_default(),
        };
        Ok(
            match self
                .mirror
                .api()
                .call_pod(&pod, &request)
                .await
                .map_err(unreadable)?
            {
                HttpReply::Response { status, body } => pods::judge_reply(check, status, &body),
                HttpReply::NoResponse(why) => Verdict::new(
                    false,
                    format!("{} did not answer on port {port}: {why}", pod.id),
                ),
            },
        )
    }
}

fn unreadable(error: ApiError) -> CheckError {
    CheckError::Unreadable(error.to_string())
}
