//! Writes YAML and JSON that Helm and kubectl read back as the same values.

use serde::Serialize;
use serde_json::Value;

/// Unlike a JSON value, it keeps the order of a map's keys. Null if the value cannot be written.
pub fn to_value<T: Serialize>(value: &T) -> serde_yaml::Value {
    serde_yaml::to_value(value).unwrap_or_default()
}

/// Block YAML. Unlike serde_yaml, this writer quotes text such as `on`, which YAML 1.1 would misread.
pub fn to_yaml(value: &impl Serialize) -> Result<String, String> {
    let options = serde_saphyr::ser_options! {
        compact_list_indent: false,
        prefer_block_scalars: false,
    };
    serde_saphyr::to_string_with_options(value, options).map_err(|error| error.to_string())
}

/// JSON that a YAML 1.1 parser reads as the same value.
pub fn to_json(value: &Value) -> String {
    let mut json = String::new();
    for c in value.to_string().chars() {
        match c {
            '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                json += &format!("\\u{:04x}", u32::from(c));
            }
            _ => json.push(c),
        }
    }
    json
}
