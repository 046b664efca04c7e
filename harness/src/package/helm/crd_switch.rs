//! The value with which a chart is asked to install its CRDs.

use serde_json::Value;

/// The names that charts give it. One that has both has deprecated the later one.
const SWITCHES: [&str; 6] = [
    "crds.enabled",
    "crds.install",
    "crds.create",
    "installCRDs",
    "installCrds",
    "crd.create",
];

/// `KEY=true`, if the chart's default values have such switches and all are off.
pub fn turned_on(defaults: &Value) -> Option<String> {
    let state = |key: &'static str| {
        let value = key.split('.').fold(defaults, |value, part| &value[part]);
        Some((key, value.as_bool()?))
    };
    let switches = Vec::from_iter(SWITCHES.into_iter().filter_map(state));
    let (first, _) = switches.first()?;
    (switches.iter().all(|(_, is_on)| !is_on)).then(|| format!("{first}=true"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::turned_on;

    #[test]
    fn only_a_chart_that_leaves_its_crds_out_has_a_switch_to_turn_on() {
        let both_off = json!({"installCRDs": false, "crds": {"enabled": false}});
        assert_eq!(turned_on(&both_off).unwrap(), "crds.enabled=true");
        let one_on = json!({"installCRDs": false, "crds": {"enabled": true}});
        assert_eq!(turned_on(&one_on), None);
        assert_eq!(turned_on(&json!({"crds": "none"})), None);
    }
}
